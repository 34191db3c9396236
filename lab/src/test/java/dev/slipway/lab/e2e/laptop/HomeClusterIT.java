package dev.slipway.lab.e2e.laptop;

import static dev.slipway.lab.e2e.support.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.api.Cluster;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.lab.e2e.support.ApiWriter;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Runbook;
import dev.slipway.lab.e2e.support.RunningLab;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Deletable;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The hardest place for an operator: one control-plane machine, which it runs on. */
@Tag("long")
class HomeClusterIT extends EndToEnd {
    @TempDir
    Path directory;

    private Laptop laptop;
    private SelfManagedCluster cluster;
    private KubernetesClient api;

    @Test
    void protectsUpgradesRescuesAndReplacesItself() throws InterruptedException {
        laptop = Laptop.direct(lab);
        cluster = new SelfManagedCluster(
                lab,
                laptop,
                Manifests.aws(lab)
                        .cluster(
                                "{deletionProtection: false, etcd: {quota: 64Mi}, network: {dnsDomain: home.example}}"));
        cluster.create();
        api = cluster.awaitReady().client();

        refusesToBeDeleted();
        takesAWorkerThatNamesNoCluster();
        isTakenOverByHelm();
        getsRoomWhenFull();
        replacesItsOnlyMachine();
    }

    private void refusesToBeDeleted() {
        assertThat(cluster.get().saysHome()).isTrue();
        var own = api.resources(Cluster.class).withName(cluster.name());
        for (Deletable part : List.of(
                own.dryRun(),
                api.secrets()
                        .inNamespace("slipway-system")
                        .withName("slipway-env")
                        .dryRun(),
                api.namespaces().withName("slipway-system").dryRun(),
                api.apiextensions()
                        .v1()
                        .customResourceDefinitions()
                        .withName("machines.slipway.dev")
                        .dryRun())) {
            eventually(() -> assertThatThrownBy(part::delete).hasMessageContaining("slipway destroy"));
        }
        assertThat(own.dryRun()
                        .withPropagationPolicy(DeletionPropagation.ORPHAN)
                        .delete())
                .hasSize(1);
    }

    private void takesAWorkerThatNamesNoCluster() {
        String name = cluster.name() + "-worker";
        var worker = api.resource("""
                apiVersion: slipway.dev/v1alpha1
                kind: Machine
                metadata: {name: %s, namespace: default}
                spec: {nodeClassName: workers}
                """.formatted(name));
        worker.create();
        cluster.awaitReady();

        assertThat(Dev.run("exec", name, "cat", "/etc/slipway/kubelet-config.json"))
                .contains("home.example", "10.96.0.10");
        worker.delete();
        cluster.awaitReady(List.of(name));
    }

    private void isTakenOverByHelm() {
        String before = api.apps()
                .daemonSets()
                .inNamespace("slipway-system")
                .withName("slipway")
                .require()
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getArgs()
                .toString();
        Runbook page = new Runbook("tasks/self-managed.md", directory);
        laptop.write(
                "values.yaml",
                page.file("values.yaml")
                        .replace("[machines]", "[default]")
                        .replace("installation: demo", "installation: " + cluster.name())
                        .replace("registry.example/slipway, tag: 0.1.0", "registry.lab/slipway, tag: dev")
                        .replace(
                                "extraArgs: []",
                                "extraArgs: ['%s', --log-format=json]"
                                        .formatted(before.replaceAll("^.*--listen=[^,]*, |]$", "")
                                                .replace(", ", "', '"))));
        String commands = page.section("Upgrading the operator").replaceAll("(?s)^.*```sh\n(.*?)```.*$", "$1");
        laptop.shell("""
                set -e
                export KUBECONFIG=$HOME/%1$s
                for helm in /run/laptop/cache/helm-*/bin; do PATH=$PATH:$helm; done
                cp -RL '%2$s/deploy' '%2$s/crds' .
                %3$s
                """.formatted(cluster.kubeconfig(), RunningLab.ROOT, commands));

        cluster.awaitReady();
        assertThat(cluster.operatorPods()
                        .get(0)
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getArgs())
                .contains("--log-format=json");
    }

    /** Every version of the ConfigMap stays in etcd's history. */
    private void getsRoomWhenFull() {
        String refusal = "";
        for (int version = 0; version < 200 && !refusal.contains("database space exceeded"); version++) {
            try {
                write(version + "x".repeat(900_000));
            } catch (KubernetesClientException e) {
                // The client retries nothing, and a write this large may time out.
                refusal = e.getMessage() + " " + e.getCause();
            }
        }
        assertThat(refusal).contains("database space exceeded");

        eventually(() -> write("small"));
        assertThat(cluster.operatorLogs()).contains("own etcd is full");
        cluster.awaitReady();
    }

    private void replacesItsOnlyMachine() throws InterruptedException {
        List<String> old = cluster.names(MachineSpec.Role.CONTROL_PLANE);
        ApiWriter writer = new ApiWriter(lab, api);

        api.resources(Machine.class).withName(old.get(0)).delete();
        cluster.awaitReady(old);

        System.out.println(writer.assertNothingWasLost());
        assertThat(cluster.everLaunched()).hasSize(3);
        assertThat(cluster.instances()).hasSize(1);
        assertThat(cluster.get().saysHome()).isTrue();
    }

    private void write(String text) {
        api.resource(new ConfigMapBuilder()
                        .withNewMetadata()
                        .withName("filler")
                        .withNamespace("default")
                        .endMetadata()
                        .addToData("text", text)
                        .build())
                .serverSideApply();
    }
}
