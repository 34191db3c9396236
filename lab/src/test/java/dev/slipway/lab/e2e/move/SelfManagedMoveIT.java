package dev.slipway.lab.e2e.move;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.Condition;
import dev.slipway.api.MachineSet;
import dev.slipway.cli.move.ApiObjects;
import dev.slipway.cli.move.Holds;
import dev.slipway.cli.move.ObjectTransfer;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.hold.Hold;
import dev.slipway.lab.e2e.laptop.Laptop;
import dev.slipway.lab.e2e.laptop.Manifests;
import dev.slipway.lab.e2e.laptop.SelfManagedCluster;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.e2e.support.TestSet;
import dev.slipway.lab.e2e.support.Yaml;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The lab's own operator becomes the other manager, because only it can reach the machines. */
@Isolated
@Tag("long")
class SelfManagedMoveIT extends EndToEnd {
    /** A line that the command prints, and how many seconds after it the command is killed. */
    private record Kill(String line, double delay) {}

    private static final List<Kill> KILLS = List.of(
            new Kill("held the destination's operator", 0),
            new Kill("tried the NodeClasses", 0),
            new Kill("waiting for the source's operator", 0),
            new Kill("stopped the source's operator", 0),
            new Kill(": copying", 0.05),
            new Kill(": copying", 0.15),
            new Kill("copied them", 0),
            new Kill("verified the copies", 0),
            new Kill("recorded the move", 0.4),
            new Kill("removed the objects", 0));

    private Laptop laptop;
    private SelfManagedCluster cluster;
    private String namespace;

    private record Manager(KubernetesClient kube, String kubeconfig) {}

    @Test
    void aClusterMovesOutOfItselfAndBackInAlthoughTheCommandIsKilledAtEachStep() {
        laptop = Laptop.direct(lab);
        namespace = new Installation(lab).name();
        Manifests manifests = Manifests.aws(lab).workers(1);
        cluster = new SelfManagedCluster(lab, laptop, manifests);
        laptop.write(cluster.directory() + "/manifests.yaml", inNamespace(manifests.text()));
        cluster.create();
        lab.operator().stop();
        lab.afterwards(() -> {
            Dev.run("operator", "stop");
            new ObjectTransfer(lab.kube()).remove(objects(lab.kube()));
        });
        Dev.run("operator", "start", "--", "--installation=" + cluster.name(), "--namespaces=" + namespace);
        TestCluster.eventually(
                () -> assertThat(new Holds(lab.kube(), namespace).read().flatMap(lease -> lease.operator()))
                        .isPresent());
        Manager inside = new Manager(cluster.client(), cluster.kubeconfig());
        Manager outside = new Manager(lab.kube(), laptop.labKubeconfig());

        moveWithKills(inside, outside, 2);
        var namespaces = cluster.client().namespaces().withName(namespace);
        retried(() -> namespaces.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\": {\"labels\": null}}"));
        moveWithKills(outside, inside, 3);

        assertThat(retried(namespaces::get).getMetadata().getLabels()).containsEntry("slipway.dev/home", "true");
        assertThat(lab.kube()
                        .namespaces()
                        .withName(namespace)
                        .get()
                        .getMetadata()
                        .getLabels())
                .doesNotContainKey("slipway.dev/home");
        assertThat(laptop.filesWithKeys()).containsExactly(cluster.kubeconfig());
    }

    /** The pool grows by one while both operators are held, so a second one that acted would launch too many. */
    private void moveWithKills(Manager from, Manager to, int workers) {
        List<String> before = instances();
        List<String> names = names(from.kube());
        for (Kill kill : KILLS) {
            String output = laptop.shell("""
                    rm -f lines; mkfifo lines
                    slipway move --kubeconfig %s --to-kubeconfig %s -n %s >lines 2>&1 & command=$!
                    while IFS= read -r line; do
                      echo "$line"
                      [[ $line != *"%s"* ]] || { %s kill -KILL $command || true; }
                    done <lines
                    wait $command || echo "status $?"
                    """.formatted(
                            from.kubeconfig(),
                            to.kubeconfig(),
                            namespace,
                            kill.line(),
                            kill.delay() == 0 ? "" : "sleep " + kill.delay() + ";"));
            boolean isDecided = hold(from).equals(Hold.MOVED_AWAY);
            System.out.println(kill + " left " + hold(from) + " and " + hold(to) + ", with "
                    + names(from.kube()).size() + " and " + names(to.kube()).size() + " objects");
            // The command can get a request ahead of the signal, so the last kill before the decision may come after
            // it.
            if (KILLS.indexOf(kill) < KILLS.size() - 3) {
                assertThat(isDecided).isFalse();
                assertThat(output).contains(kill.line(), "status 137");
            }
            assertThat(hold(isDecided ? from : to)).isNotEqualTo("none");
            assertThat(names((isDecided ? to : from).kube())).containsAll(names);
            if (!hold(to).equals("none")) {
                assertThat(instances()).isEqualTo(before);
            }
            if (kill.line().startsWith("stopped")) {
                retried(() -> from.kube()
                        .resources(MachineSet.class)
                        .inNamespace(namespace)
                        .withName(cluster.name() + "-workers")
                        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\": {\"replicas\": " + workers + "}}"));
            }
        }
        laptop.run("move", "--kubeconfig", from.kubeconfig(), "--to-kubeconfig", to.kubeconfig(), "-n", namespace);

        TestCluster.eventually(() -> {
            ObjectSet moved = objects(to.kube());
            TestSet.assertReason(moved.all(MachineSet.class).get(0), "MachinesReady", workers + " of " + workers);
            Cluster own = moved.all(Cluster.class).get(0);
            assertThat(Condition.isTrue(own.getStatus().conditions(), Condition.READY))
                    .isTrue();
        });
        assertThat(instances()).containsAll(before).hasSize(before.size() + 1);
        assertThat(List.of(hold(from), hold(to))).containsExactly(Hold.MOVED_AWAY, "none");
        assertThat(names(from.kube())).isEmpty();
        TestCluster.eventually(() -> assertThat(
                        from.kube().secrets().inNamespace(namespace).list().getItems())
                .isEmpty());
    }

    /** A built cluster's API server ends an HTTP/2 connection now and then. */
    private static <T> T retried(Supplier<T> request) {
        AtomicReference<T> answer = new AtomicReference<>();
        TestCluster.eventually(() -> answer.set(request.get()));
        return answer.get();
    }

    private String hold(Manager manager) {
        return retried(() -> new Holds(manager.kube(), namespace)
                .current()
                .map(Hold::purpose)
                .orElse("none"));
    }

    private ObjectSet objects(KubernetesClient kube) {
        return retried(() -> ObjectSet.ofNamespace(new ApiObjects(kube), namespace));
    }

    private List<String> names(KubernetesClient kube) {
        return objects(kube).objects().stream().map(ObjectSet::describe).toList();
    }

    private List<String> instances() {
        return cluster.everLaunched().stream()
                .map(instance -> instance.id() + " " + instance.state())
                .sorted()
                .toList();
    }

    /** A move takes the whole namespace, so this one must not be the lab's own. */
    private String inNamespace(String documents) {
        return documents
                .lines()
                .map(line -> {
                    if (!line.startsWith("{")) {
                        return line;
                    }
                    ObjectNode object = Yaml.parse(line);
                    object.withObject("/metadata").putIfAbsent("namespace", object.textNode(namespace));
                    return object.toString();
                })
                .collect(Collectors.joining("\n", "", "\n"));
    }
}
