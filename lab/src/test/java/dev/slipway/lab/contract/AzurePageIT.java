package dev.slipway.lab.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.AzureSpec;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.lab.TestCloud;
import dev.slipway.lab.azure.LabAzure;
import dev.slipway.lab.e2e.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Pastes the getting-started page into a shell whose programs only record their calls.
 * It then carries those out in an empty subscription of the lab.
 */
class AzurePageIT {
    private static final Path PAGE = Path.of("../docs/getting-started/azure.md");
    private static final String STAND_IN = """
        #!/bin/sh
        printf '%%s\\037' "${0##*/}" "$@" >>calls
        printf '\\036' >>calls
        case $* in
          'account show'*) echo %s ;;
          'ad sp'*) echo '{"appId": "%s", "tenant": "the-tenant", "password": "the $ecret"}' ;;
          'identity show'*clientId*) echo the-client-of-the-identity ;;
          'identity show'*) echo the-identity ;;
        esac
        """.formatted(LabAzure.SUBSCRIPTION, AzureCommandLine.CLIENT);

    @RegisterExtension
    final TestCloud lab = new TestCloud();

    @TempDir
    private Path directory;

    private final List<String> launched = new ArrayList<>();

    /** An interactive zsh, which is what a user pastes into, does not take # for a comment. */
    @ParameterizedTest
    @ValueSource(strings = {"bash --norc -eu", "zsh -feui +m +Z"})
    void whatTheCommandsCreateIsEnoughForTheManifests(String shell) throws Exception {
        LabAzure azure = new LabAzure(lab.url());
        azure.empty();
        azure.edit(
                "/publishers/Canonical/artifacttypes/vmimage/offers/ubuntu-24_04-lts/skus/server/versions/24.04.1",
                "{boots: DEAD, properties: {hyperVGeneration: V2, osDiskImage: {operatingSystem: Linux, sizeInGb: 30}}}");
        var az = new AzureCommandLine(azure);

        List<List<String>> calls = paste(shell);
        for (List<String> call : calls) {
            String line = String.join(" ", call);
            if (line.startsWith("az ")) {
                az.run(call.subList(1, call.size()));
            } else if (line.startsWith("kubectl create secret generic azure ")) {
                assertThat(call)
                        .contains(
                                "AZURE_CLIENT_ID=" + AzureCommandLine.CLIENT,
                                "AZURE_TENANT_ID=the-tenant",
                                "AZURE_CLIENT_SECRET=the $ecret");
            } else if (line.startsWith("helm ")) {
                assertThat(line).containsPattern(" --version \\d+\\.\\d+\\.\\d+ ");
            } else if (line.matches("slipway (validate|create|doctor) .*")) {
                String name = line.endsWith(".yaml") ? call.get(3) : "prod-at-" + call.get(1);
                PageObjects objects = PageObjects.read(directory.resolve(name));
                assertHealthy(objects, azure.principal(az.actionsOf(AzureCommandLine.CLIENT), List.of()));
                for (ObjectNode nodeClass : objects.of("NodeClass")) {
                    launch(nodeClass, azure.principal(az.actionsOf("the-identity"), List.of()));
                }
            }
        }

        assertThat(launched)
                .containsExactly("prod-control-plane", "prod-workers", "prod-control-plane", "prod-workers", "general");
        assertThat(az.actionsOf(AzureCommandLine.CLIENT)).contains(AzureCommandLine.BLOB_ROLE);
        assertThat(az.actionsOf("the-identity"))
                .contains(
                        AzureCommandLine.BLOB_ROLE,
                        "Microsoft.Compute/disks/write",
                        "Microsoft.Network/loadBalancers/*");
        PageObjects created = PageObjects.read(directory.resolve("prod"));
        assertThat(created.of("Secret").get(0).at("/stringData/AZURE_CLIENT_ID").asText())
                .isEqualTo("the-client-of-the-identity");
        JsonNode backups = created.of("Cluster").get(0).at("/spec/etcd/backup/azureBlob");
        assertThat(calls)
                .anyMatch(call -> String.join(" ", call)
                        .endsWith("--storage-account %s --name %s"
                                .formatted(
                                        backups.path("account").asText(),
                                        backups.path("container").asText())));
        ObjectNode plane = created.of("NodeClass").get(0);
        assertDescribes(
                Yaml.parse(created.cloudConfig(plane)),
                ProviderFixture.spec(plane.path("spec").toString()).azure());
        assertThat(azure.resources()).isEmpty();
    }

    /** The lab has no Blob storage. */
    private static void assertHealthy(PageObjects objects, Map<String, String> keys) throws IOException {
        assertThat(objects.doctor(keys, "", "--installation=page", "--operator-address=10.0.0.4")
                        .toString())
                .contains("through the NAT gateway egress", "there is room")
                .doesNotContain("doctor-role.json");
    }

    private void launch(ObjectNode nodeClass, Map<String, String> keys) {
        String name = nodeClass.at("/metadata/name").asText();
        NodeClassSpec spec = ProviderFixture.spec(nodeClass.path("spec").toString());
        try (Driver driver = ProviderFixture.connect(AzureClient.provider(Map.of()), spec, keys)) {
            driver.remove(driver.running(driver.request(name)).id());
        }
        launched.add(name);
    }

    private static void assertDescribes(JsonNode cloudConfig, AzureSpec azure) {
        String network = "/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Network/"
                .formatted(
                        cloudConfig.path("subscriptionId").asText(),
                        cloudConfig.path("resourceGroup").asText());
        assertThat(azure.subnetIDs())
                .containsExactly(network + "virtualNetworks/"
                        + cloudConfig.path("vnetName").asText() + "/subnets/"
                        + cloudConfig.path("subnetName").asText());
        assertThat(azure.securityGroupID())
                .isEqualTo(network + "networkSecurityGroups/"
                        + cloudConfig.path("securityGroupName").asText());
        assertThat(azure.managedIdentityIDs())
                .containsExactly(cloudConfig.path("userAssignedIdentityID").asText());
        assertThat(azure.location()).isEqualTo(cloudConfig.path("location").asText());
    }

    private List<List<String>> paste(String shell) throws IOException, InterruptedException {
        Files.writeString(
                directory.resolve("machine.yaml"),
                PastedCommands.blocks(PAGE, "yaml")
                        .get(0)
                        .replace("11111111-2222-3333-4444-555555555555", LabAzure.SUBSCRIPTION));
        return PastedCommands.run(shell, directory, "az", STAND_IN, PastedCommands.blocks(PAGE, "sh"))
                .calls();
    }
}
