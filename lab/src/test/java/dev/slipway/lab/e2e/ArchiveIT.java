package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.SideOperator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Order(1)
class ArchiveIT extends EndToEnd {
    @Test
    void unpackedElsewhereItIsAKubectlPluginAndRunsTheOperator(@TempDir Path elsewhere) throws IOException {
        Installation installation = new Installation(lab);
        Dev.program(List.of("mvn", "--batch-mode", "--quiet", "-Dquick", "--projects", "operator", "assembly:single"));
        Dev.program(List.of("tar", "-xzf", "operator/target/slipway.tar.gz", "-C", elsewhere.toString()));
        Path home = elsewhere.resolve("slipway");
        Files.createSymbolicLink(elsewhere.resolve("kubectl-slipway"), home.resolve("bin/kubectl-slipway"));

        assertThat(Dev.program(List.of(
                        "env",
                        "PATH=" + elsewhere + ":" + System.getenv("PATH"),
                        "./dev",
                        "kubectl",
                        "slipway",
                        "--version")))
                .containsPattern("slipway \\d+\\.\\d+");

        SideOperator operator = installation.operator("--log-format=json").startFrom(home);
        installation.machine().create().awaitReady();
        eventually(() -> assertThat(operator.log()
                        .lines()
                        .filter(line -> line.contains("is watching"))
                        .map(line -> lab.kube().getKubernetesSerialization().unmarshal(line, JsonNode.class)))
                .singleElement()
                .matches(entry -> entry.path("level").asText().equals("INFO")));
    }
}
