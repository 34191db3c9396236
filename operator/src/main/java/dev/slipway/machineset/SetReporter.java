package dev.slipway.machineset;

import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetStatus;
import dev.slipway.api.Verdict;
import dev.slipway.nodeclass.Revision;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes a MachineSet's status when it has changed. */
final class SetReporter {
    private final SetSurroundings world;

    SetReporter(SetSurroundings world) {
        this.world = world;
    }

    /** For a pass that decided nothing: it counts the machines, and leaves the rest as it was. */
    void report(MachineSet set, SetObserver.Seen seen, Verdict verdict) {
        write(
                set,
                seen,
                Course.of(seen.pool()),
                set.getStatus().observedReplicas(),
                seen.pool().nextIndex(),
                verdict);
    }

    void report(Removals.Outcome outcome, SetObserver.Seen seen, Decision decision, Verdict verdict) {
        Pool pool = seen.pool();
        int chosen = scaleIns(decision.removals());
        int missed = scaleIns(outcome.missed());
        // A scale-in that took a whole batch has more to take.
        boolean unfinished = missed > 0 || (chosen > 0 && decision.removals().size() >= pool.batch());
        int stillToTake = unfinished ? Math.max(0, pool.lowered() - (chosen - missed)) : 0;
        write(
                outcome.set(),
                seen,
                decision.course(),
                pool.replicas() + stillToTake,
                pool.nextIndex() + decision.additions().size(),
                verdict);
    }

    private static int scaleIns(List<Decision.Removal> removals) {
        return (int) removals.stream()
                .filter(removal -> removal.cause() == Decision.Cause.SCALE_IN)
                .count();
    }

    private void write(
            MachineSet set,
            SetObserver.Seen seen,
            Course course,
            @Nullable Integer actedOn,
            int nextIndex,
            Verdict verdict) {
        Pool pool = seen.pool();
        List<Member> live = pool.live();
        MachineSetStatus before = set.getStatus();
        // The generation that was planned for: filling in a field makes a newer one, which gets its own pass.
        long generation = seen.set().getMetadata().getGeneration();
        MachineSetStatus status = new MachineSetStatus(
                generation,
                verdict.toConditions(before.conditions(), generation, pool.now()),
                live.size(),
                (int) live.stream().filter(Member::isReady).count(),
                (int) live.stream().filter(pool.available()).count(),
                (int) live.stream().filter(Story.upToDate(pool, course)).count(),
                pool.members().size() - live.size(),
                actedOn,
                Upkeep.join(Upkeep.selector(set)),
                course.wanted() == null ? before.revision() : course.wanted(),
                course.state().good(),
                availableUpdate(seen, course),
                nextIndex);
        if (status.equals(before)) {
            return;
        }
        world.sets().writeStatus(set, status);
        boolean isNews = Verdict.of(before.conditions())
                .filter(last -> last.reason().equals(verdict.reason()))
                .isEmpty();
        if (isNews && verdict.state() == Verdict.State.STALLED) {
            world.events().warning(set, verdict.reason(), verdict.message());
        } else if (isNews && verdict.state() == Verdict.State.READY) {
            world.events().normal(set, verdict.reason(), verdict.message());
        }
        if (status.availableUpdate() != null && !status.availableUpdate().equals(before.availableUpdate())) {
            world.events()
                    .normal(set, "UpdateAvailable", status.availableUpdate() + "; change spec.rollout.trigger to roll");
        }
    }

    private static @Nullable String availableUpdate(SetObserver.Seen seen, Course course) {
        Revision draft = seen.draft();
        if (draft == null || draft.id().equals(course.wanted())) {
            return null;
        }
        Revision pinned = seen.good();
        List<String> news = new ArrayList<>();
        if (pinned != null
                && !pinned.resolved()
                        .image()
                        .id()
                        .equals(draft.resolved().image().id())) {
            news.add("image " + draft.resolved().image().id());
        }
        if (pinned != null && !Objects.equals(pinned.kubernetesVersion(), draft.kubernetesVersion())) {
            news.add("Kubernetes " + draft.kubernetesVersion());
        }
        if (pinned != null
                && !(pinned.resolved().subnets().equals(draft.resolved().subnets())
                        && pinned.resolved()
                                .securityGroups()
                                .equals(draft.resolved().securityGroups()))) {
            news.add("other subnets or security groups");
        }
        return news.isEmpty() ? "changed ConfigMap or Secret content" : String.join(", ", news);
    }
}
