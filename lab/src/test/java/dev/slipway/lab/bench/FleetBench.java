package dev.slipway.lab.bench;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.NodeClass;
import dev.slipway.lab.e2e.support.AuditLog;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestSet;
import java.time.Duration;
import java.time.Instant;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** One MachineSet of simulated machines goes from none to many, rests, sees the operator restart, and goes back to none. */
class FleetBench extends EndToEnd {
    /** The size that the targets are for. */
    private static final int USUAL = 1000;

    private static final int MACHINES = Integer.getInteger("machines", USUAL);
    private static final boolean CROWDED = Boolean.getBoolean("crowded");
    private static final Duration AMPLE = Duration.ofSeconds(MACHINES);

    @Test
    void measure() throws Exception {
        lab.operator().stop();
        // The quickstart's classes would load the SDKs of three clouds, and have all three polled.
        lab.kube().resources(NodeClass.class).delete();
        if (CROWDED) {
            Crowd.gather(lab.bulkKube());
        }
        startOperator();
        TestSet set = lab.setIn("default").create("replicas: 0").awaitReady();
        AuditLog audit = AuditLog.fromNow();
        Report.heading(MACHINES + " simulated machines" + (CROWDED ? ", crowded" : ""));

        Usage empty = Usage.now(lab, audit);
        scale(set, MACHINES);
        Usage full = Usage.now(lab, audit);
        Report.atMost("API writes per machine, up", perMachine(full.writes() - empty.writes()), 10, "");
        reportWrites(audit);
        Report.row(
                "API server CPU per machine, up", "%.0f ms".formatted(perMachine(full.serverMillisSince(empty))), "");
        Report.atMost("Operator CPU per machine, up", perMachine(full.cpuMillisSince(empty)), 30, " ms");
        Report.atMost(
                "Cloud calls per machine, up", perMachine((double) (full.cloudCalls() - empty.cloudCalls())), 1.2, "");

        Report.row("Time until all are Ready", "%.0f s".formatted(full.secondsSince(empty)), "");

        eventually(
                AMPLE,
                () -> assertThat(set.get().getStatus().availableReplicas()).isEqualTo(MACHINES));
        rest(Duration.ofSeconds(10));
        Usage calm = Usage.now(lab, audit);
        rest(Duration.ofMinutes(1));
        Usage rested = Usage.now(lab, audit);
        Report.atMost("Settled, writes a minute", rested.writes() - calm.writes(), 0, "");
        Report.atMost("Settled, CPU a minute", rested.cpuMillisSince(calm) / 1000, 0.5, " s");
        Report.atMost("Settled, cloud calls a minute", (double) (rested.cloudCalls() - calm.cloudCalls()), 10, "");

        double peak = Usage.peakMemory();
        restart();
        Usage restarted = Usage.now(lab, audit);
        scale(set, 0);
        Report.atMost(
                "API writes per machine, down", perMachine(Usage.now(lab, audit).writes() - restarted.writes()), 7, "");
        Report.atMost("Peak resident memory", Math.max(peak, Usage.peakMemory()), MACHINES > USUAL ? 400 : 256, " MiB");

        if (MACHINES == USUAL && !CROWDED) {
            compareWithTheFloor(set, full.secondsSince(empty));
        }
    }

    private void compareWithTheFloor(TestSet set, double seconds) {
        NodeClass nodeClass = lab.kube()
                .resources(NodeClass.class)
                .withName(set.get().getSpec().template().spec().nodeClassName())
                .get();
        set.delete();
        set.awaitGone();
        lab.operator().stop();
        double floor = new Floor(lab, nodeClass).secondsFor(MACHINES);
        Report.row("The floor", "%.0f s".formatted(floor), "");
        Report.atMost("Time over the floor", seconds / floor, 1.5, " x");
    }

    private static void reportWrites(AuditLog audit) {
        audit.writes().stream()
                .collect(Collectors.groupingBy(
                        write -> write.code() < 300 ? write.verb() + " " + write.resource() : "refused",
                        TreeMap::new,
                        Collectors.counting()))
                .forEach((what, count) ->
                        Report.row("  " + what, "%.2f".formatted(perMachine(count.doubleValue())), ""));
    }

    private void restart() {
        lab.operator().stop();
        AuditLog audit = AuditLog.fromNow();
        Instant began = Instant.now();
        startOperator();
        // Each Machine has a pass before the cloud is listed and one after, so the passes are watched until they die
        // down. They never cease: each kubelet reports every five minutes.
        double passes = -1;
        Instant lastPass = Instant.now();
        while (passes < MACHINES || Instant.now().isBefore(lastPass.plusSeconds(3))) {
            double now = lab.operator().machinePasses();
            lastPass = now - passes > MACHINES / 200.0 ? Instant.now() : lastPass;
            passes = now;
            rest(Duration.ofMillis(250));
        }
        Report.atMost(
                "Restart until everything is reconciled",
                Duration.between(began, lastPass).toMillis() / 1000.0,
                10,
                " s");
        Report.atMost(
                "Writes to Machines after a restart",
                (double) audit.writes().stream()
                        .filter(write -> write.resource().equals("machines"))
                        .count(),
                0,
                "");
    }

    private static void startOperator() {
        Dev.run("operator", "start", "--", "--cloud-rate-scale=1000");
    }

    private static void scale(TestSet set, int replicas) {
        set.edit("replicas: " + replicas);
        eventually(AMPLE, () -> TestSet.assertReason(set.get(), "MachinesReady"));
    }

    private static void rest(Duration time) {
        throughout(time, () -> {});
    }

    private static double perMachine(double total) {
        return total / MACHINES;
    }
}
