package dev.slipway.lab.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.lab.gce.GceCatalog;
import dev.slipway.lab.gce.GcloudCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Pastes the commands of docs/getting-started/gce.md into a shell that has stand-ins for the programs. It repeats the gcloud
 * commands in an empty project of the lab, and uses the page's objects and those of slipway init there.
 */
class GcePageIT extends AgainstLabGce {
    private static final Path PAGE = Path.of("../docs/getting-started/gce.md");
    private static final String PROJECT = "example-prod";
    private static final String OPERATOR = "prod-control-plane";
    private static final String STAND_IN = """
#!/bin/sh
printf '%s\\037' "${0##*/}" "$@" >>calls
printf '\\036' >>calls
case $* in
  'projects describe'*) echo 123456789012 ;;
  'config get account') echo me@example.com ;;
  *openid-configuration) echo '{"issuer": "https://cluster.example"}' ;;
esac
""";

    @TempDir
    private Path directory;

    private PastedCommands pasted;
    private GcloudCalls gcloud;

    /** An interactive zsh, which is what a user pastes into, does not take # for a comment. */
    @ParameterizedTest
    @ValueSource(strings = {"bash --norc -eu", "zsh -feui +m +Z"})
    void thePagesMachineAndTheSamplesClusterHaveAllThatTheyNeed(String shell) throws Exception {
        Files.writeString(
                directory.resolve("build.yaml"),
                PastedCommands.blocks(PAGE, "yaml").get(0));
        pasted = PastedCommands.run(shell, directory, "gcloud", STAND_IN, PastedCommands.blocks(PAGE, "sh"));
        gcloud = new GcloudCalls(project(), PROJECT);

        List<String> checked = new ArrayList<>();
        for (List<String> call : pasted.calls()) {
            String line = String.join(" ", call);
            if (call.get(0).equals("gcloud")) {
                gcloud.run(call.subList(1, call.size()));
            } else if (line.matches("slipway (validate|create|doctor) .*")) {
                checked.add(line.endsWith("build.yaml") ? "build.yaml" : "prod-at-" + call.get(1));
                assertHealthy(PageObjects.read(directory.resolve(checked.get(checked.size() - 1))));
            }
        }

        assertThat(checked).containsExactly("prod-at-validate", "prod-at-create", "build.yaml");
        assertThat(pasted.call("--impersonate-service-account"))
                .endsWith(OPERATOR + "@example-prod.iam.gserviceaccount.com");
        assertThat(pasted.call("roles/iam.serviceAccountTokenCreator")).contains("user:me@example.com");
        assertThat(gcloud.of("key.json")).containsExactly(OPERATOR);
        assertThat(pasted.call("secret")).endsWith("gce", "--from-file=credentials.json=key.json");
        assertThat(gcloud.of("services")).contains("cloudresourcemanager.googleapis.com", "iam.googleapis.com");
        assertThat(pasted.call("delete")).containsExactly("kubectl", "delete", "machines.slipway.dev/build-1");
        assertThat(pasted.call("create-oidc")).containsSequence("--issuer-uri", "https://cluster.example");
        assertThat(pasted.call("roles/iam.workloadIdentityUser"))
                .anyMatch(word -> word.startsWith("principal://iam.googleapis.com/projects/123456789012/"));
        assertTheAddonsFitTheCluster();
    }

    @Test
    void theSamplesScriptCanRunAgainButStopsAtAnyOtherRefusal() throws Exception {
        String refusing = STAND_IN + """
case ${0##*/}/$* in
  gcloud/*' create '*) echo "ERROR: it $(cat refusal)." >&2 && exit 1 ;;
esac
""";
        String setup = "samples/gce/cloud-addons.sh example-prod prod";

        pasted = PastedCommands.run(
                "bash --norc -eu",
                directory,
                "gcloud",
                refusing,
                List.of(
                        "slipway init --provider gce prod",
                        "echo already exists >refusal",
                        setup,
                        "echo is forbidden >refusal",
                        "if " + setup + "; then exit 1; fi"));

        assertThat(pasted.calls())
                .filteredOn(call -> call.contains("kustomize"))
                .hasSize(1);
    }

    /** Runs doctor, and launches from each class, with only what the commands so far have created. */
    private void assertHealthy(PageObjects objects) throws IOException {
        Map<String, String> secret = new HashMap<>(project().storageSecret(OPERATOR));
        secret.compute("credentials.json", (key, json) -> json.replace(GceCatalog.PROJECT, PROJECT));
        secret.put("endpoint", project().endpoint().toString());

        assertThat(objects.doctor(
                                secret,
                                "gcs: {bucket: backups}",
                                "--installation",
                                Driver.INSTALLATION,
                                "--operator-address=10.0.15.249")
                        .toString())
                .contains("through the Cloud NAT")
                .doesNotContain("doctor-role.yaml", "could not test");

        for (ObjectNode nodeClass : objects.of("NodeClass")) {
            NodeClassSpec spec = ProviderFixture.spec(nodeClass.path("spec").toString());
            try (Driver driver = ProviderFixture.connect(provider(), spec, secret)) {
                // Unless it is given node-tags, GCE's controller manager needs a tag that the instances' names start
                // with.
                assertThat(driver.running(driver.request(
                                        nodeClass.at("/metadata/name").asText()))
                                .nodeName())
                        .startsWith(spec.gce().networkTags().get(0));
            }
        }
    }

    private void assertTheAddonsFitTheCluster() throws IOException {
        PageObjects objects = PageObjects.read(directory.resolve("prod"));
        JsonNode cluster = objects.of("Cluster").get(0).path("spec");
        assertThat(gcloud.of("gs://" + cluster.at("/etcd/backup/gcs/bucket").asText()))
                .containsExactly(OPERATOR);

        List<ObjectNode> classes = objects.of("NodeClass");
        assertThat(classes)
                .allMatch(
                        each -> each.at("/spec/kubelet/cloudProvider").asText().equals("External"));
        JsonNode workers = classes.get(1).at("/spec/gce");
        assertThat(objects.cloudConfig(classes.get(0)))
                .contains(
                        "node-tags = " + workers.at("/networkTags/1").asText() + "\n",
                        "subnetwork-name = " + workers.path("subnetwork").asText() + "\n");
        assertThat(Files.readString(Path.of("../samples/gce/addons/Kustomization")))
                .contains("--cloud-config="
                        + classes.get(0).at("/spec/files/0/path").asText());
        assertThat(gcloud.of(OPERATOR)).contains("compute.instances.attachDisk", "compute.firewalls.create");
    }
}
