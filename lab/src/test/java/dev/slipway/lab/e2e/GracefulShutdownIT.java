package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.Vendor;
import dev.slipway.lab.e2e.support.Workloads;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where a cloud's only notice is the power button. */
@Tag("long")
class GracefulShutdownIT extends EndToEnd {
    @ParameterizedTest
    @EnumSource(names = {"GCE", "AZURE"})
    void aSpotMachinesKubeletHoldsUpTheShutdownUntilItsPodsHaveEnded(Vendor vendor) {
        lab.assumeRealInstances();
        TestMachine machine = lab.machine()
                .createOf(vendor.realNodeClass(lab, "capacityType: Spot"))
                .awaitReady();
        // Only the kubelet runs a hook. The pod's last status proves nothing, since it races with the power.
        new Workloads(lab, machine).pod("""
                spec:
                  terminationGracePeriodSeconds: 30
                  volumes: [{name: disk, hostPath: {path: /var/lib/farewell, type: DirectoryOrCreate}}]
                  containers:
                    - name: main
                      image: lab.local/busybox:1
                      command: [sh, -c, "trap exit TERM; sleep 3600 & wait"]
                      volumeMounts: [{name: disk, mountPath: /disk}]
                      lifecycle: {preStop: {exec: {command: [sh, -c, "sleep 2; echo finished > /disk/note"]}}}
                """);
        eventually(() -> assertThat(Dev.run("exec", machine.name(), "systemd-inhibit", "--list"))
                .contains("kubelet"));

        // Through logind, as the power button goes.
        Dev.run(
                "exec",
                machine.name(),
                "systemd-run",
                "--on-active=1",
                "--timer-property=AccuracySec=100ms",
                "busctl",
                "call",
                "org.freedesktop.login1",
                "/org/freedesktop/login1",
                "org.freedesktop.login1.Manager",
                "PowerOff",
                "b",
                "false");

        machine.awaitStalled("Interrupted", "was stopped");
        eventually(() -> assertThat(machine.node()).isNull());

        lab.cloud().start(machine.name());
        eventually(() -> assertThat(Dev.run("exec", machine.name(), "cat", "/var/lib/farewell/note"))
                .contains("finished"));
    }
}
