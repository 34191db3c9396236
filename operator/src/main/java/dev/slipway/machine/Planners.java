package dev.slipway.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the planner that a Machine's state calls for, and gathers only what that one needs. */
final class Planners {
    private final Surroundings world;
    private final Observer observer;

    Planners(Surroundings world, Claims claims) {
        this.world = world;
        this.observer = new Observer(world, claims);
    }

    Plan next(Machine machine, @Nullable Sighting sighting, Memory memory) {
        Plan plan = withStop(machine, sighting, memory);
        // Neither a termination that is due again nor a read that repeats the last one wakes the Machine.
        return plan instanceof Rest rest
                        && sighting != null
                        && (sighting.superseded().findAny().isPresent()
                                || (sighting.incompleteSince() != null
                                        && sighting.launch().failure() == null))
                ? rest.within(Rest.NOW_AND_THEN)
                : plan;
    }

    private Plan withStop(Machine machine, @Nullable Sighting sighting, Memory memory) {
        if (!Names.isSet(machine, Names.STOP)) {
            memory.forgetStopping();
            return withoutStop(machine, sighting, memory);
        }
        Instant now = world.clock().instant();
        Plan usual = withoutStop(machine, sighting, memory);
        if (StopPlanner.yieldsTo(usual, machine)) {
            return usual;
        }
        if (sighting == null) {
            return StopPlanner.unrecorded(observer.preparing(machine, null), machine, now);
        }
        Plan plan = StopPlanner.next(observer.stopping(machine, sighting, memory), usual, now);
        // A deletion's deadlines go on running.
        return plan instanceof Rest rest && usual instanceof Rest held && machine.isMarkedForDeletion()
                ? rest.within(held.recheck())
                : plan;
    }

    private Plan withoutStop(Machine machine, @Nullable Sighting sighting, Memory memory) {
        Instant now = world.clock().instant();
        if (DeletionPlanner.isOrphaning(machine)) {
            return DeletionPlanner.orphan(
                    sighting,
                    sighting != null
                            && observer.sending(machine, sighting, memory)
                                    .call()
                                    .running());
        }
        if (sighting == null) {
            if (!machine.isMarkedForDeletion()) {
                return PreparePlanner.next(observer.preparing(machine, null), now);
            }
            Optional<Plan> search = machine.getSpec().providerID() == null
                    ? Optional.empty()
                    : DeletionPlanner.findUnrecorded(observer.preparing(machine, null), now);
            return search.orElseGet(() -> DeletionPlanner.next(observer.deleting(machine, null, memory), now));
        }
        Optional<LaunchRecord> renewed = observer.renewed(machine, sighting.launch());
        if (renewed.isPresent()) {
            return new Step.Save(renewed.get());
        }
        Optional<Step> surplus = sighting.terminateSuperseded(now);
        LaunchRecord launch = sighting.launch();
        if (surplus.isPresent()) {
            return surplus.get();
        }
        if (launch.isOpen()) {
            Plan next = SendPlanner.next(observer.sending(machine, sighting, memory), now);
            return next instanceof Step.Send send && send.mayJoin() && sighting.isCutOff(machine)
                    ? new Rest(MachinePhase.LAUNCHING, sighting.reach().verdict(), Rest.NOW_AND_THEN)
                    : next;
        }
        Optional<String> notice = observer.notice(machine, launch);
        // One that is being deleted is marked too, so that its replacement need not wait for it.
        Optional<Step> interruption = InterruptionPlanner.mark(machine, sighting, notice);
        if (interruption.isPresent()) {
            return interruption.get();
        }
        if (machine.isMarkedForDeletion()) {
            return DeletionPlanner.next(observer.deleting(machine, sighting, memory), now);
        }
        if (InterruptionPlanner.needsDrain(machine, sighting)) {
            return InterruptionPlanner.drain(
                    machine, observer.draining(machine, requireNonNull(sighting.node()), null, memory), now);
        }
        return launch.isRefused()
                ? PreparePlanner.next(observer.preparing(machine, launch), now)
                : LifePlanner.next(observer.living(machine, sighting, memory), now);
    }
}
