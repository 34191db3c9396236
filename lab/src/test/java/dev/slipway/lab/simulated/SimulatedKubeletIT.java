package dev.slipway.lab.simulated;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.lab.TestCloud;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A simulated instance against the lab's API server, in a cloud of its own, with the test as the approver. */
class SimulatedKubeletIT {
    private static final Path KUBECONFIG = Path.of("../.lab/kubeconfig");
    private static final ConditionFactory SOON =
            await().atMost(Duration.ofMinutes(3)).ignoreExceptions();

    @RegisterExtension
    final TestCloud cloud = new TestCloud();

    private final String tokenId = UUID.randomUUID().toString().substring(0, 6);
    private final String name = "simulated-" + tokenId;
    private KubernetesClient kube;
    private String id;

    @BeforeEach
    void launch() throws IOException {
        assumeTrue(Files.exists(KUBECONFIG), "needs a running lab");
        Files.createSymbolicLink(cloud.directory.resolve("kubeconfig"), KUBECONFIG.toAbsolutePath());
        Config config = Config.fromKubeconfig(KUBECONFIG.toFile());
        kube = new KubernetesClientBuilder().withConfig(config).build();
        kube.resource(new ClusterRoleBindingBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .endMetadata()
                        .withNewRoleRef("rbac.authorization.k8s.io", "ClusterRole", "system:node-bootstrapper")
                        .addNewSubject()
                        .withKind("User")
                        .withName("system:bootstrap:" + tokenId)
                        .endSubject()
                        .build())
                .create();
        kube.resource(new SecretBuilder()
                        .withNewMetadata()
                        .withNamespace("kube-system")
                        .withName("bootstrap-token-" + tokenId)
                        .endMetadata()
                        .withType("bootstrap.kubernetes.io/token")
                        .withStringData(Map.of(
                                "token-id",
                                tokenId,
                                "token-secret",
                                "0123456789abcdef",
                                "usage-bootstrap-authentication",
                                "true"))
                        .build())
                .create();
        var files = UserData.files(
                config.getMasterUrl(),
                config.getCaCertData(),
                tokenId + ".0123456789abcdef",
                "KUBERNETES_VERSION=1.34.3\nNODE_NAME=" + name);
        id = cloud.launch(TestCloud.request(name)
                .imageId(TestCloud.SIMULATED_IMAGE)
                .userData(UserData.base64(UserData.cloudConfig(files))));
    }

    @AfterEach
    void cleanUp() {
        if (kube != null) {
            cloud.terminate(id);
            kube.pods().inNamespace("default").withName(name).withGracePeriod(0).delete();
            kube.nodes().withName(name).delete();
            kube.secrets()
                    .inNamespace("kube-system")
                    .withName("bootstrap-token-" + tokenId)
                    .delete();
            kube.rbac().clusterRoleBindings().withName(name).delete();
            requests().forEach(request -> kube.resource(request).delete());
            kube.close();
        }
    }

    @Test
    void joinsUnderItsOwnIdentityAndRunsPods() {
        join();
        assertThat(node().getSpec().getProviderID()).isEqualTo("aws:///eu-west-1a/" + id);
        assertThat(node().getSpec().getTaints()).map(Taint::getKey).contains("early");
        assertThat(requests())
                .map(request -> request.getSpec().getSignerName() + " "
                        + request.getSpec().getUsername())
                .containsExactlyInAnyOrder(
                        "kubernetes.io/kube-apiserver-client-kubelet system:bootstrap:" + tokenId,
                        "kubernetes.io/kubelet-serving system:node:" + name);

        var pod = kube.pods()
                .inNamespace("default")
                .resource(new PodBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .endMetadata()
                        .withNewSpec()
                        .withNodeName(name)
                        .withTerminationGracePeriodSeconds(3600L)
                        .addNewContainer()
                        .withName("main")
                        .withImage("none")
                        .endContainer()
                        .endSpec()
                        .build());
        pod.create();
        SOON.until(pod::isReady);
        pod.delete();
        SOON.until(() -> pod.get() == null);
    }

    @Test
    void isSilentWhilePartitionedAndThenCorrectsItsStatus() {
        join();
        cloud.admin.inject(Fault.of(FaultKind.PARTITION));
        var lastRenewal = new AtomicReference<ZonedDateTime>();
        SOON.during(Duration.ofSeconds(3)).until(() -> renewTime().equals(lastRenewal.getAndSet(renewTime())));
        SOON.until(() -> kube.nodes().withName(name).editStatus(node -> {
                    node.getStatus().getConditions().forEach(condition -> condition.setStatus("Unknown"));
                    return node;
                })
                != null);

        cloud.admin.clearFaults();
        SOON.until(() -> readiness().equals("True") && renewTime().isAfter(lastRenewal.get()));
    }

    @Test
    void staysNotReadyUntilTheFaultIsCleared() {
        cloud.admin.inject(Fault.of(FaultKind.NOT_READY));
        approve();
        SOON.until(() -> renewTime() != null);
        assertThat(readiness()).isEqualTo("False");
        cloud.admin.clearFaults();
        SOON.until(() -> readiness().equals("True"));
    }

    @Test
    void comesBackFromARebootWithoutItsToken() {
        join();
        String firstBoot = node().getStatus().getNodeInfo().getBootID();
        kube.secrets()
                .inNamespace("kube-system")
                .withName("bootstrap-token-" + tokenId)
                .delete();
        cloud.ec2.rebootInstances(call -> call.instanceIds(id));
        SOON.until(() -> !node().getStatus().getNodeInfo().getBootID().equals(firstBoot));
        assertThat(requests()).hasSize(2);
    }

    private void join() {
        approve();
        SOON.untilAsserted(
                () -> assertThat(readiness()).as(cloud.admin.console(name)).isEqualTo("True"));
    }

    private void approve() {
        SOON.untilAsserted(
                () -> assertThat(requests()).as(cloud.admin.console(name)).hasSize(1));
        assertThat(node()).isNull();
        kube.certificates()
                .v1()
                .certificateSigningRequests()
                .resource(requests().get(0))
                .approve();
    }

    private List<CertificateSigningRequest> requests() {
        return kube.certificates().v1().certificateSigningRequests().list().getItems().stream()
                .filter(request -> request.getSpec().getUsername().endsWith(tokenId))
                .toList();
    }

    private Node node() {
        return kube.nodes().withName(name).get();
    }

    private String readiness() {
        return node().getStatus().getConditions().stream()
                .filter(condition -> condition.getType().equals("Ready"))
                .map(NodeCondition::getStatus)
                .findFirst()
                .orElseThrow();
    }

    private ZonedDateTime renewTime() {
        return kube.leases()
                .inNamespace("kube-node-lease")
                .withName(name)
                .get()
                .getSpec()
                .getRenewTime();
    }
}
