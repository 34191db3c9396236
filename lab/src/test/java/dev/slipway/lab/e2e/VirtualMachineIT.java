package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.lab.admin.NewImage;
import dev.slipway.lab.core.Software;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestMachine;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What only a machine with its own kernel can prove. Emulation takes minutes, so it runs only when asked for by name. */
@Tag("qemu")
class VirtualMachineIT extends EndToEnd {
    private static final Duration EMULATED = Duration.ofMinutes(10);

    @Test
    void aStockDebianTakesSysctlsModulesAndDisks() {
        lab.assumeRealInstances();
        String image = lab.cloud().publish(new NewImage(lab.name("debian"), "amd64", Software.VM, null));
        TestMachine machine = lab.machine().createOf(lab.nodeClass("""
                aws: {image: {id: %s}}
                sysctls: {vm.max_map_count: "262145", net.netfilter.nf_conntrack_max: "123456"}
                kernelModules: [nf_conntrack, ip_vs]
                dataDisks: [{name: data, size: 2Gi, mountPath: /var/lib/containerd, mountOptions: [noatime]}]
                """.formatted(image)));
        eventually(EMULATED, () -> assertThat(machine.status().phase()).isEqualTo(MachinePhase.READY));

        assertThat(machine.node().getStatus().getNodeInfo().getKernelVersion()).endsWith("-cloud-amd64");
        assertThat(run(machine, "stat -fc %T /sys/fs/cgroup")).isEqualTo("cgroup2fs");
        assertThat(run(machine, "sysctl -n vm.max_map_count net.netfilter.nf_conntrack_max net.ipv4.ip_forward")
                        .lines())
                .containsExactly("262145", "123456", "1");
        assertThat(run(machine, "cut -d' ' -f1 /proc/modules").lines()).contains("ip_vs", "overlay", "br_netfilter");
        assertThat(run(machine, "findmnt -rno LABEL,FSTYPE,OPTIONS /var/lib/containerd"))
                .startsWith("data ext4 ")
                .contains("noatime");
    }

    private static String run(TestMachine machine, String script) {
        return Dev.run("exec", machine.name(), "sh", "-c", script).strip();
    }
}
