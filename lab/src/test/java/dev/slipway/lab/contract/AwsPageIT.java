package dev.slipway.lab.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.lab.TestCloud;
import dev.slipway.lab.admin.NewImage;
import dev.slipway.lab.aws.AwsCliCalls;
import dev.slipway.lab.core.Software;
import dev.slipway.lab.core.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Pastes the commands of the getting-started page into a shell that has stand-ins for its programs. It then repeats them in a
 * new lab account, where the page's manifests and those of slipway init have only what those commands made and granted.
 */
class AwsPageIT {
    private static final Path PAGE = Path.of("../docs/getting-started/aws.md");
    private static final ObjectMapper JSON = new ObjectMapper();

    /** It records each call, and prints what the AWS CLI does with --output text: a list is separated by tabs. */
    private static final String STAND_IN = """
            #!/bin/sh
            printf '%s\\037' "${0##*/}" "$@" >>calls
            printf '\\036' >>calls
            case $2 in
              describe-vpcs) echo vpc-0a000000000000001 ;;
              describe-subnets) printf 'subnet-0a000000000000001\\tsubnet-0a000000000000002\\tsubnet-0a000000000000003\\n' ;;
              create-security-group | describe-security-groups) echo sg-0a000000000000001 ;;
              get-caller-identity) echo 123456789012 ;;
              put-rule) echo arn:aws:events:eu-west-1:123456789012:rule/slipway-prod ;;
              create-target-group | describe-target-groups) echo arn:aws:elasticloadbalancing:eu-west-1:123456789012:targetgroup/api-1/0a00000000000001 ;;
              describe-load-balancers) echo api-1-0123456789abcdef.elb.eu-west-1.amazonaws.com ;;
              create-load-balancer) echo arn:balancer ;;
            esac
            """;

    @RegisterExtension
    final TestCloud lab = new TestCloud();

    @TempDir
    private Path directory;

    private int launches;

    /** An interactive zsh, which is what a user pastes into, does not take # for a comment. */
    @ParameterizedTest
    @ValueSource(strings = {"bash --norc -eu", "zsh -feui +m +Z"})
    void theCommandsMakeWhatThePagesClassSelects(String shell) throws Exception {
        var pasted = PastedCommands.run(shell, directory, "aws", STAND_IN, PastedCommands.blocks(PAGE, "sh"));
        String manifests = PastedCommands.blocks(PAGE, "yaml").get(0);

        JsonNode aws = new YAMLMapper().readTree(manifests).at("/spec/aws");
        assertThat(pasted.call("create-listener"))
                .contains("arn:balancer")
                .last()
                .asString()
                .endsWith("targetgroup/api-1/0a00000000000001");

        String queue = "arn:aws:sqs:" + aws.get("region").asText() + ":123456789012:slipway-prod";
        assertThat(pasted.call("put-targets")).endsWith("Id=queue,Arn=" + queue);
        List<String> createQueue = pasted.call("create-queue");
        JsonNode attributes = JSON.readTree(createQueue.get(createQueue.indexOf("--attributes") + 1));
        assertThat(JSON.readTree(attributes.get("Policy").asText())
                        .at("/Statement/0/Resource")
                        .asText())
                .isEqualTo(queue);

        assertThat(JSON.readTree(directory.resolve("policy.json").toFile()).toString())
                .contains(":123456789012:slipway-prod")
                .doesNotContain("INSTALLATION", "ACCOUNT_ID", "NODE_ROLE");
        assertThat(pasted.call("delete")).containsExactly("kubectl", "delete", "machines.slipway.dev/build-1");

        Files.writeString(directory.resolve("build.yaml"), manifests);
        repeatInTheLab(pasted.calls(), aws.at("/image/ssmParameter").asText());
        assertThat(pasted.calls())
                .filteredOn(call -> call.containsAll(List.of("attach-role-policy", "prod-control-plane")))
                .map(call -> call.get(call.size() - 1))
                .contains(
                        "arn:aws:iam::123456789012:policy/slipway-prod",
                        "arn:aws:iam::123456789012:policy/slipway-prod-backups");
        JsonNode backups =
                PageObjects.read(directory.resolve("prod")).of("Cluster").get(0).at("/spec/etcd/backup/s3");
        assertThat(pasted.call("mb")).endsWith("s3://" + backups.path("bucket").asText());
        assertThat(directory.resolve("backup-policy.json"))
                .content()
                .contains(":::" + backups.path("bucket").asText() + "/"
                        + backups.path("prefix").asText() + "*");

        for (String name : Stream.concat(Stream.of("build.yaml"), PastedCommands.DIRECTORIES.stream())
                .toList()) {
            PageObjects objects = PageObjects.read(directory.resolve(name));
            assertEveryCheckPasses(objects);
            objects.of("NodeClass").forEach(this::launchAndRemove);
        }
        assertThat(PageObjects.read(directory.resolve("prod-at-create")).of("NodeClass"))
                .allMatch(
                        each -> each.at("/spec/kubelet/cloudProvider").asText().equals("External"));
    }

    private void repeatInTheLab(List<List<String>> calls, String imageParameter) throws IOException {
        lab.admin.publish(new NewImage(
                "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server", "amd64", Software.DEAD, imageParameter));
        var account = new AwsCliCalls(lab.url(), directory);
        for (List<String> call : calls) {
            if (call.get(0).equals("aws")) {
                account.repeat(call);
            }
        }
    }

    private void assertEveryCheckPasses(PageObjects objects) throws IOException {
        JsonNode lines = objects.doctor(
                TestCloud.awsSecret(lab.url()),
                "s3: {bucket: backups, endpoint: '%s'}".formatted(lab.url()),
                "--installation=prod",
                "--operator-address=172.31.0.10");

        assertThat(lines)
                .filteredOn(line -> line.path("check")
                        .asText()
                        .matches("permissions|image|route|quota|firewall|load balancer|tags"))
                // The page's single machine joins a cluster whose addresses are not known.
                .filteredOn(line -> !objects.path().endsWith("build.yaml")
                        || !line.path("message").asText().contains("port 10250"))
                .isNotEmpty()
                .allMatch(line -> line.path("result").asText().equals("Passed"));
    }

    /** The policy lets the operator change one attribute of its instances, and no other. */
    private void launchAndRemove(ObjectNode nodeClass) {
        NodeClassSpec spec = ProviderFixture.spec(nodeClass.path("spec").toString());
        try (Driver driver =
                ProviderFixture.connect(new AwsContractTest().provider(), spec, TestCloud.awsSecret(lab.url()))) {
            String id = driver.launch(driver.request(
                            "prod", nodeClass.at("/metadata/name").asText(), ++launches, false))
                    .id();
            lab.awaitState(id, State.RUNNING);
            driver.api.finishLaunch(id);
            driver.api.retag(id, Map.of("owner", "me"), Set.of("team"));
            TestCloud.assertRefused(
                    403,
                    "UnauthorizedOperation",
                    () -> lab.ec2.modifyInstanceAttribute(request ->
                            request.instanceId(id).disableApiTermination(protection -> protection.value(true))));
            driver.remove(id);
        }
    }
}
