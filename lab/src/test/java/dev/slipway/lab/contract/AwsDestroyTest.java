package dev.slipway.lab.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.CredentialsSpec;
import dev.slipway.api.Names;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.cloud.Instance;
import dev.slipway.kube.Json;
import dev.slipway.lab.TestCloud;
import dev.slipway.lab.e2e.support.Yaml;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.machine.record.LaunchRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What does not depend on the cloud is tested here alone. */
class AwsDestroyTest extends DestroyContract {
    @Override
    protected CloudProvider provider() {
        return new AwsContractTest().provider();
    }

    @Override
    protected String classYaml() {
        return new AwsContractTest().classYaml();
    }

    @Override
    protected Map<String, String> secret() {
        return TestCloud.awsSecret(lab.url());
    }

    @Override
    protected List<String> leftovers() {
        return List.of();
    }

    @Test
    void everyRefusalComesAtOnceAndBeforeAnyChange() {
        controlPlane("demo-0-a");
        cluster.withObject("/spec").remove("deletionProtection");
        workers.withObject("/spec").put("deletionProtection", true).put("replicas", 1);
        workers.withObject("/metadata/annotations").put(Names.PAUSED, "true");
        workers.withObject("/spec/template/spec").put("nodeClassName", "absent");
        more.add(
                Yaml.parse(
                        "{apiVersion: slipway.dev/v1alpha1, kind: Cluster, metadata: {name: old}, spec: {kubeconfigSecretName: old}}"));

        destroy()
                .refuses(
                        "Cluster default/demo has spec.deletionProtection",
                        "MachineSet default/workers has spec.deletionProtection",
                        "has the annotation slipway.dev/paused",
                        "it manages Cluster default/old",
                        "no NodeClass default/absent");

        assertUnchanged();
    }

    @Test
    void anotherNameChangesNothing() {
        controlPlane("demo-0-a");

        run("-f", files(), "--installation", Driver.INSTALLATION, "--confirm", "prod")
                .refuses("This removes", "is not demo");

        assertUnchanged();
    }

    @Test
    void aCloudThatCannotBeListedIsNotTakenForAnEmptyOne() {
        controlPlane("demo-0-a");
        lab.admin.inject(Fault.of(FaultKind.ERROR).onAction("DescribeInstances").withCode("UnauthorizedOperation"));

        destroy().refuses("cannot use aws/eu-west-1", "UnauthorizedOperation");

        assertUnchanged();
    }

    @Test
    void aRunThatFailedIsCarriedOnWithoutTheFiles() {
        controlPlane("demo-0-a");
        lab.admin.inject(
                Fault.of(FaultKind.ERROR).onAction("TerminateInstances").withCode("UnauthorizedOperation"));
        destroy().refuses("UnauthorizedOperation", "demo-0-a cannot be terminated", "not gone yet");
        assertThat(members()).hasSize(1);
        lab.admin.clearFaults();

        run("demo", "--confirm", "demo").succeeds();

        assertThat(lab.admin.instances()).isEmpty();
        assertThat(members()).isEmpty();
        assertThat(states()).isEmptyDirectory();
    }

    @Test
    void anUnfinishedCreateNeedsOnlyTheNameAndSparesAnEarlierClusterOfThatName() {
        controlPlane("demo-0-earlier");
        cluster.withObject("/spec").remove("deletionProtection");
        leave("create", machineOf(controlPlane("demo-0-a"), true));

        run("demo", "--namespace", "default", "--installation", Driver.INSTALLATION, "--confirm", "demo")
                .succeeds();

        assertThat(lab.admin.instances()).extracting("machine").containsExactly("demo-0-earlier");
        assertThat(members()).containsExactly("demo-0-earlier");
        assertThat(states()).isEmptyDirectory();
        destroy().refuses("spec.deletionProtection");
    }

    @Test
    void anUnfinishedRecoverIsProtectedUntilTheFilesSayOtherwiseAndTakesTheWorkersWithIt() {
        cluster.withObject("/spec").put("deletionProtection", true);
        leave("recover", machineOf(controlPlane("demo-0-a"), true));
        launch("workers-a", "MachineSet/workers");
        run("demo", "--confirm", "demo").refuses("spec.deletionProtection");
        cluster.withObject("/spec").put("deletionProtection", false);

        destroy().succeeds();

        assertThat(lab.admin.instances()).isEmpty();
        assertThat(states()).isEmptyDirectory();
    }

    @Test
    void aLaunchWhoseReplyWasLostIsFoundAndNotSentAgain() {
        leave("create", machineOf(controlPlane("demo-0-a"), false));
        long launches = lab.admin.calls("RunInstances");

        destroy().succeeds();

        assertThat(lab.admin.instances()).isEmpty();
        assertThat(lab.admin.calls("RunInstances")).isEqualTo(launches);
    }

    @Test
    @Tag("long")
    void aLaunchThatWasRecordedButMadeNothingIsWaitedOutAndNeverSent() {
        Instance other = controlPlane("demo-0-a");
        driver.remove(other.id());
        leave("create", Yaml.parse(machineOf(other, false).toString().replace("demo-0-a", "demo-0-b")));
        long launches = lab.admin.calls("RunInstances");

        assertThat(destroy().succeeds().output()).contains("waiting to learn whether launch");

        assertThat(lab.admin.calls("RunInstances")).isEqualTo(launches);
        assertThat(states()).isEmptyDirectory();
    }

    @Test
    void theObjectsOfABackupNameTheInstallationAndTheAccount() {
        more.add(machineOf(controlPlane("demo-0-a"), true));
        controlPlane("demo-1-later");
        ObjectNode elsewhere = machineOf(launch("lone", null), true);
        String record = elsewhere.at("/metadata/annotations").path(Names.LAUNCH).asText();
        elsewhere
                .withObject("/metadata/annotations")
                .put(Names.LAUNCH, record.replace(driver.api.account(), "999999999999"));
        more.add(elsewhere);
        run("-f", files(), "--confirm", "demo").refuses("not 999999999999");
        elsewhere.withObject("/metadata/annotations").put(Names.LAUNCH, record);

        run("-f", files(), "--confirm", "demo").succeeds();

        assertThat(lab.admin.instances()).isEmpty();
    }

    /** The checkpoint is edited, because only a running instance that does not answer would lead there. */
    @Test
    @Tag("long")
    void whereTheOperatorMayRunItsMachinesGoFirstAndALateLaunchIsFound() {
        controlPlane("demo-0-a");
        launch("workers-a", "MachineSet/workers");
        lab.admin.inject(
                Fault.of(FaultKind.ERROR).onAction("TerminateInstances").withCode("UnauthorizedOperation"));
        destroy().refuses("UnauthorizedOperation");
        lab.admin.clearFaults();
        try (var state = new StateDirectory(states(), new StateDirectory.Name(Driver.INSTALLATION, CLUSTER))) {
            Checkpoint saved = state.checkpoint().orElseThrow();
            state.save(saved.with(
                    "footprint",
                    saved.value("footprint")
                            .orElseThrow()
                            .replace("\"operatorMayRun\":false", "\"operatorMayRun\":true")));
        }

        CompletableFuture<Run> run = CompletableFuture.supplyAsync(this::destroy, task -> new Thread(task).start());
        Driver.soon()
                .during(Duration.ofSeconds(30))
                .until(() -> lab.admin.instances().isEmpty());
        launch("workers-late", "MachineSet/workers");

        assertThat(run.join().succeeds().output())
                .containsSubsequence(
                        "Terminating the control plane",
                        "Terminating the instances",
                        "Machine workers-a",
                        "Machine workers-late");
        assertThat(lab.admin.instances()).isEmpty();
    }

    private void assertUnchanged() {
        assertThat(lab.admin.instances()).hasSize(1);
        assertThat(members()).hasSize(1);
        assertThat(states()).isEmptyDirectory();
    }

    private ObjectNode machineOf(Instance instance, boolean bound) {
        var spec = spec(classYaml());
        LaunchRecord launch = LaunchRecord.of(
                instance.identity(),
                provider()
                        .connectionConfig(spec)
                        .orElseThrow()
                        .withCredentials("default", new CredentialsSpec("cloud", null)),
                driver.api.account(),
                instance.placement(),
                Map.of(),
                new LaunchRecord.Request("revision", "1.34.3", false, "digest", null));
        ObjectNode machine = Yaml.parse("""
                apiVersion: slipway.dev/v1alpha1
                kind: Machine
                metadata: {name: %s, namespace: default, finalizers: [slipway.dev/machine]}
                spec: {nodeClassName: lab, clusterName: demo, kubernetesVersion: 1.34.3, role: %s}
                """.formatted(
                        instance.identity().machine().name(),
                        instance.identity().parent() == null ? "Worker" : "ControlPlane"));
        machine.withObject("/metadata/annotations")
                .put(Names.ETCD_HOOK, "EtcdCluster/demo")
                .put(Names.LAUNCH, Json.write(bound ? launch.bound(instance, "node", instance.launchedAt()) : launch));
        return machine;
    }

    private void leave(String command, ObjectNode machine) {
        try (var state = new StateDirectory(states(), new StateDirectory.Name(Driver.INSTALLATION, CLUSTER))) {
            state.save(new Checkpoint(command, "Local"));
            for (ObjectNode object : List.of(credentials, nodeClass, cluster, machine)) {
                object.withObject("/metadata").put("namespace", "default");
                state.objects().put(object);
            }
        }
    }
}
