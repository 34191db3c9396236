package dev.slipway.lab.e2e.chaos;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import dev.slipway.lab.fault.HeldCall;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Checks the rules four times a second, beside the test. The cloud holds each call that would terminate an etcd
 * instance until etcd has been asked whether its member still votes, so that check misses nothing.
 */
final class Referee implements AutoCloseable {
    private final Lab lab;
    private final Fleet fleet;
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
    private final Set<String> terminated = ConcurrentHashMap.newKeySet();
    private final AtomicInteger looks = new AtomicInteger();
    private final AtomicReference<Throwable> foul = new AtomicReference<>();
    private final FaultStatus hold;

    Referee(Lab lab, Fleet fleet) {
        this.lab = lab;
        this.fleet = fleet;
        hold = lab.inject(
                Fault.of(FaultKind.HOLD_BEFORE).onAction("TerminateInstances").onMachine(fleet.etcd.name() + "-*"));
        repeat(this::checkMachines);
        repeat(this::checkTerminations);
        lab.afterwards(this::close);
    }

    /** Not an AssertionError, which a wait would take for "not yet". */
    void assertNoFoul() {
        if (foul.get() != null) {
            throw new IllegalStateException("a rule was broken: " + foul.get(), foul.get());
        }
    }

    int terminationsChecked() {
        return terminated.size();
    }

    private void repeat(Runnable check) {
        var unused = threads.scheduleWithFixedDelay(
                () -> {
                    try {
                        check.run();
                    } catch (KubernetesClientException e) {
                        // The API server is restarting.
                    } catch (RuntimeException | AssertionError e) {
                        foul.compareAndSet(null, e);
                    }
                },
                0,
                250,
                TimeUnit.MILLISECONDS);
    }

    private void checkMachines() {
        List<InstanceSummary> before = fleet.instances();
        List<String> workers = fleet.pool.set().machineNames();
        List<String> members = List.of(fleet.etcd.machineNames());
        List<String> after =
                fleet.instances().stream().map(InstanceSummary::machine).toList();

        assertThat(after).as("the instances' Machines").doesNotHaveDuplicates();
        assertThat(workers)
                .as("the pool's Machines")
                .hasSizeLessThanOrEqualTo(RollingPool.REPLICAS + RollingPool.SURGE);
        // Only an instance that was there before and after the listings must be in them.
        assertThat(before.stream().map(InstanceSummary::machine).filter(after::contains))
                .as("instances, each of which needs a Machine")
                .allMatch(machine -> workers.contains(machine) || members.contains(machine));
        looks.incrementAndGet();
    }

    private void checkTerminations() {
        List<HeldCall> held = lab.cloud().held();
        if (held.isEmpty()) {
            return;
        }
        fleet.client.voters().ifPresent(voters -> {
            for (HeldCall call : lab.cloud().release()) {
                // A call that came after etcd's answer is judged by a newer one.
                check(call, held.contains(call) ? voters : fleet.client.voters().orElse(voters));
            }
        });
    }

    private void check(HeldCall termination, List<String> voters) {
        for (String machine : termination.machines()) {
            if (!fleet.wasLost(machine)) {
                assertThat(voters)
                        .as("the voters when Slipway terminated %s", machine)
                        .doesNotContain(lab.cloud().details(machine).get(0).address());
                terminated.add(machine);
            }
        }
    }

    @Override
    public void close() {
        threads.shutdown();
        eventually(() -> assertThat(threads.isTerminated()).isTrue());
        lab.cloud().clear(hold);
    }

    @Override
    public String toString() {
        return looks + " looks at the fleet, " + terminated.size() + " terminations checked with etcd";
    }
}
