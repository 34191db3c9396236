package dev.slipway.lab.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.RunningLab;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** How long samples/self-managed/ takes through the jump host, by the commands that a person would type. */
@Isolated
class CreateBench extends EndToEnd {
    private static final String KUBECONFIG = "lab/target/demo.kubeconfig";

    @Test
    void makesThreeControlPlaneMachinesAndTwoWorkers() throws IOException {
        assumeTrue(RunningLab.isBare(), "needs a bare lab, which needs root");
        Files.deleteIfExists(RunningLab.ROOT.resolve(KUBECONFIG));
        Dev.add("jump-host");

        double create = timeSlipway("create -f samples/self-managed --kubeconfig-out " + KUBECONFIG);
        assertThat(Dev.run("kubectl", "--kubeconfig", KUBECONFIG, "get", "nodes")
                        .lines())
                .filteredOn(line -> line.contains(" Ready "))
                .hasSize(5);
        Dev.run(
                "kubectl",
                "--kubeconfig",
                KUBECONFIG,
                "patch",
                "clusters.slipway.dev",
                "demo",
                "--type=merge",
                "--patch={\"spec\": {\"deletionProtection\": false}}");
        double destroy = timeSlipway("destroy demo --confirm demo --kubeconfig " + KUBECONFIG);
        assertThat(lab.cloud().instances()).isEmpty();

        Report.heading("A cluster from a laptop, through a jump host");
        Report.atMost("slipway create, to five Ready Nodes", create, 180, " s");
        Report.row("slipway destroy", Math.round(destroy) + " s", "");
    }

    private static double timeSlipway(String arguments) {
        long began = System.nanoTime();
        System.out.println(Dev.runSlowly(("slipway " + arguments + " --jump-host jump").split(" ")));
        return (System.nanoTime() - began) / 1e9;
    }
}
