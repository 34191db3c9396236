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

/** The lab's metadata service and its API server are two ports of one address, as GCE's metadata and DNS are. */
@Tag("long")
class MetadataBlockIT extends EndToEnd {
    @ParameterizedTest
    @EnumSource(names = {"GCE", "AZURE"})
    void byDefaultOnlyPodsOnTheHostsNetworkReachTheMetadataService(Vendor vendor) {
        lab.assumeRealInstances();
        TestMachine machine =
                lab.machine().createOf(vendor.realNodeClass(lab, "")).awaitReady();
        Workloads workloads = new Workloads(lab, machine);
        String pod = workloads.pod();
        String hostPod = workloads.pod("spec: {hostNetwork: true}");

        eventually(() -> assertThat(connect(hostPod, "LAB_CLOUD_ADDRESS")).contains("reached"));
        eventually(() -> assertThat(connect(pod, "LAB_API_ADDRESS")).contains("reached"));
        assertThat(connect(pod, "LAB_CLOUD_ADDRESS")).contains("timed out");
    }

    private String connect(String pod, String setting) {
        String script = "nc -w 3 %s -e true 2>&1 && echo reached || true"
                .formatted(lab.setting(setting).replace(':', ' '));
        return Dev.run("kubectl", "exec", pod, "--", "sh", "-c", script);
    }
}
