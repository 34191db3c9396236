package dev.slipway.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is inside the ConfigMaps of samples/addons/, which a dry run of the samples does not look at. */
class AddonSamplesIT extends EndToEnd {
    @ParameterizedTest
    @CsvSource({
        "kube-proxy, daemonset.apps/kube-proxy",
        "flannel, daemonset.apps/flannel",
        "coredns, deployment.apps/coredns"
    })
    void theManifestsPassAServerSideDryRun(String addon, String workload, @TempDir Path directory) throws IOException {
        String manifests = Yaml.sample("addons/" + addon + ".yaml")
                .at("/data/" + addon + ".yaml")
                .asText();
        Path file = Files.writeString(directory.resolve("manifests.yaml"), manifests);

        assertThat(Dev.run("kubectl", "apply", "--dry-run=server", "--validate=strict", "-f", file.toString()))
                .contains(workload);
    }
}
