package dev.slipway.lab.e2e.move;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.cli.move.ApiObjects;
import dev.slipway.cli.move.Holds;
import dev.slipway.cli.move.MoveCommand;
import dev.slipway.cli.move.ObjectTransfer;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.hold.Hold;
import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.SideOperator;
import dev.slipway.lab.e2e.support.SpareApiServer;
import dev.slipway.lab.e2e.support.TestSet;
import dev.slipway.lab.e2e.support.Yaml;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * Two API servers, each with an operator of one installation. The first has a Cluster and a pool of two simulated workers,
 * which join the lab's cluster through a kubeconfig. Only the first has a garbage collector and the admission policies.
 */
final class TwoManagers {
    final Manager first;
    final Manager second;
    final String name;
    final ObjectNode pool;

    private final Lab lab;

    record Result(int status, String output) {}

    record Manager(KubernetesClient kube, Path kubeconfig, SideOperator operator, String name) {
        ObjectSet objects() {
            return ObjectSet.ofNamespace(new ApiObjects(kube), name);
        }

        List<String> names() {
            return objects().objects().stream().map(ObjectSet::describe).toList();
        }

        Holds holds() {
            return new Holds(kube, name);
        }

        String hold() {
            return holds().current().map(Hold::purpose).orElse("none");
        }

        MachineSet pool() {
            return kube.resources(MachineSet.class)
                    .inNamespace(name)
                    .withName(name)
                    .get();
        }

        void awaitReady(int workers) {
            eventually(() -> TestSet.assertReason(pool(), "MachinesReady", workers + " of " + workers));
        }

        String kubectl(String... arguments) {
            return Dev.program(Stream.concat(
                            Stream.of("kubectl", "--kubeconfig=" + kubeconfig, "--namespace=" + name),
                            Stream.of(arguments))
                    .toList());
        }

        /** As GitOps does. */
        void apply(Object manifest) {
            try {
                Path file = Files.createTempFile(RunningLab.ROOT.resolve(".lab"), name, ".yaml");
                kubectl(
                        "apply",
                        "--server-side",
                        "-f",
                        Files.writeString(file, manifest.toString()).toString());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    TwoManagers(Lab lab) throws IOException {
        this.lab = lab;
        Installation installation = new Installation(lab);
        name = installation.name();
        Path admin = RunningLab.ROOT.resolve(".lab/kubeconfig");
        first = new Manager(
                lab.kube(),
                admin,
                installation
                        .operator("--leader-election-namespace=slipway-system")
                        .start(),
                name);
        first.kubectl("create", "secret", "generic", "edge", "--from-file=value=" + admin);
        first.kubectl("create", "secret", "generic", "motd", "--from-literal=text=hello");
        first.kubectl("create", "secret", "generic", "unrelated", "--from-literal=text=hello");
        first.kubectl("create", "configmap", "issue", "--from-literal=text=welcome");
        ObjectNode nodeClass = sample("quickstart/nodeclass.yaml", """
                aws: {image: {id: %s}}
                files:
                  - {path: /etc/motd, contentFrom: {secretKeyRef: {name: motd, key: text}}}
                  - {path: /etc/issue, contentFrom: {configMapKeyRef: {name: issue, key: text}}}
                """.formatted(Lab.SIMULATED_IMAGE));
        pool = sample("existing-cluster/machineset.yaml", """
                deletionProtection: true
                template: {spec: {clusterName: %1$s, nodeClassName: %1$s, joinTimeout: 7m}}
                """.formatted(name));
        lab.afterwards(this::removeMachines);
        Stream.of(nodeClass, sample("existing-cluster/cluster.yaml", "kubeconfigSecretName: edge"), pool)
                .forEach(first::apply);

        SpareApiServer spare = new SpareApiServer(lab);
        installation.copyTo(spare);
        second = new Manager(
                spare.kube(), spare.kubeconfig(), installation.operatorOn(spare).start(), name);
        first.awaitReady(2);
        eventually(() -> assertThat(second.holds().read().flatMap(lease -> lease.operator()))
                .isPresent());
    }

    Result move(Manager from, Manager to, String... flags) {
        StringWriter output = new StringWriter();
        PrintWriter writer = new PrintWriter(output, true);
        int status = new CommandLine(new MoveCommand())
                .setOut(writer)
                .setErr(writer)
                .execute(Stream.concat(
                                Stream.of(
                                        "--kubeconfig=" + from.kubeconfig(),
                                        "--to-kubeconfig=" + to.kubeconfig(),
                                        "--namespace=" + name),
                                Stream.of(flags))
                        .toArray(String[]::new));
        return new Result(status, output.toString());
    }

    String succeed(Manager from, Manager to, String... flags) {
        Result result = move(from, to, flags);
        assertThat(result.status()).as(result.output()).isZero();
        return result.output();
    }

    String fail(Manager from, Manager to, String... flags) {
        Result result = move(from, to, flags);
        assertThat(result.status()).as(result.output()).isOne();
        return result.output();
    }

    /** The ID and the state of every instance that was ever launched. */
    List<String> instances() {
        return launched()
                .map(instance -> instance.id() + " " + instance.state())
                .sorted()
                .toList();
    }

    private Stream<InstanceDetail> launched() {
        return lab.cloud().details().stream()
                .filter(instance ->
                        instance.machine() != null && instance.machine().startsWith(name + "-"));
    }

    private ObjectNode sample(String file, String changes) {
        ObjectNode manifest = Yaml.sample(file);
        manifest.withObject("/metadata").put("name", name).put("namespace", name);
        Yaml.overlay(manifest.withObject("/spec"), Yaml.parse(changes));
        return manifest;
    }

    /** From outside, since a failed test may have left the objects on either side. */
    private void removeMachines() {
        first.operator().kill();
        new ObjectTransfer(lab.kube()).remove(first.objects());
        launched().map(InstanceDetail::machine).distinct().toList().forEach(machine -> {
            if (!lab.cloud().instances(machine).isEmpty()) {
                lab.cloud().kill(machine);
            }
        });
        lab.kube().nodes().list().getItems().stream()
                .filter(node -> name.equals(Names.annotation(node, Names.NODE_MACHINE_NAMESPACE)))
                .forEach(node -> lab.kube().resource(node).delete());
    }
}
