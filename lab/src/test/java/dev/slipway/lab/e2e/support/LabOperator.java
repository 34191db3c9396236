package dev.slipway.lab.e2e.support;

import java.net.URI;
import java.nio.file.Path;

/** The lab's own operator. Only an {@code @Isolated} test may end it. */
public final class LabOperator extends OperatorProcess {
    private final Lab lab;

    LabOperator(Lab lab) {
        this.lab = lab;
    }

    /** Also frees the dead process's Lease, so that its successor need not wait for that to run out. */
    public void kill() {
        end("kill");
    }

    public void stop() {
        end("stop");
    }

    public void start() {
        Dev.run("operator", "start");
    }

    private void end(String how) {
        lab.afterwards(() -> {
            if (get("/readyz").status() != 200) {
                start();
            }
        });
        Dev.run("operator", how);
        lab.kube()
                .leases()
                .inNamespace("slipway-system")
                .withName("slipway-lab")
                .delete();
    }

    @Override
    URI url() {
        return RunningLab.get().url("LAB_OPERATOR_URL");
    }

    @Override
    Path logFile() {
        return RunningLab.STATE.resolve("operator.log");
    }
}
