package dev.slipway.lab.contract;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.cloud.CloudException;
import dev.slipway.lab.azure.LabAzure;
import dev.slipway.lab.e2e.support.Yaml;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The roles, classes and calls that Azure's tests share. */
final class AzureClient {
    static final ObjectMapper YAML = new YAMLMapper();

    private AzureClient() {}

    static CloudException refusal(Driver driver, String machine) {
        return catchThrowableOfType(CloudException.class, () -> driver.launch(driver.request(machine)));
    }

    static NodeClassSpec changed(String change) {
        return ProviderFixture.spec(
                Yaml.overlay(Yaml.parse(LabAzure.CLASS), Yaml.parse(change)).toString());
    }

    static Set<String> granted() {
        Set<String> actions = new HashSet<>();
        for (String role : List.of("machines", "references", "catalog")) {
            try {
                YAML.readTree(Path.of("../deploy/azure", role + "-role.json").toFile())
                        .path("Actions")
                        .forEach(action -> actions.add(action.asText()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return actions;
    }
}
