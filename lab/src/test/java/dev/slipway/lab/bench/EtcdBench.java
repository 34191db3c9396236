package dev.slipway.lab.bench;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.EtcdCluster;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.EtcdWriter;
import dev.slipway.lab.e2e.support.TestEtcd;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** How near to etcd's own limits a cluster is made and rolled. */
@Isolated
class EtcdBench extends EndToEnd {
    /** etcd adds no member until the last one has been connected for this long. */
    private static final double QUIET_SECONDS = 5;

    @Test
    void makesAndRollsThreeMembers() {
        TestEtcd etcd = new TestEtcd(lab);
        long applied = System.nanoTime();
        etcd.create("replicas: 3");
        double floor = secondsUntil(etcd, 1, applied) + QUIET_SECONDS;
        double three = secondsUntil(etcd, 3, applied);
        String[] old = etcd.awaitReady(3).machineNames();

        EtcdWriter writer = etcd.write();
        long edited = System.nanoTime();
        etcd.patch("spec: {args: {snapshot-count: '20000'}}").awaitReady(3, old);
        double roll = (System.nanoTime() - edited) / 1e9;
        Duration stall = writer.takeLongestStall();
        int writes = writer.assertNothingLost();

        Report.heading("etcd, on real instances");
        Report.atMost("EtcdCluster applied to three voters", three, 40, " s");
        Report.row("The floor: one member's boot, and etcd's 5 s", String.format(Locale.ROOT, "%.2f s", floor), "");
        Report.atMost("Three voters, against the floor", three / floor, 1.5, " x");
        Report.row("Replacing every member", String.format(Locale.ROOT, "%.2f s", roll), "");
        Report.atMost("Longest write stall meanwhile", stall.toMillis() / 1e3, 1, " s");
        Report.row("Acknowledged writes lost", "0 of " + writes, "0");
    }

    private double secondsUntil(TestEtcd etcd, int voters, long since) {
        lab.kube()
                .resources(EtcdCluster.class)
                .withName(etcd.name())
                .waitUntilCondition(
                        cluster -> cluster != null
                                && requireNonNullElse(cluster.getStatus().healthyVoters(), 0) >= voters,
                        5,
                        TimeUnit.MINUTES);
        return (System.nanoTime() - since) / 1e9;
    }
}
