package dev.slipway.lab.bench;

import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestBalancer;
import dev.slipway.lab.e2e.support.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** How long samples/cluster/ takes. */
@Isolated
class ClusterBench extends EndToEnd {
    @Test
    void makesThreeControlPlaneMachinesAndTwoWorkers() {
        TestCluster cluster = new TestCluster(lab, "demo", TestBalancer.ofTheSamples(lab));
        long applied = System.nanoTime();
        Dev.run("kubectl", "apply", "-f", "samples/cluster/");
        cluster.awaitReady(List.of());
        double seconds = (System.nanoTime() - applied) / 1e9;

        Report.heading("A cluster, on real instances");
        Report.atMost("Applied to five Ready Nodes", seconds, 120, " s");
    }
}
