package dev.slipway.lab.e2e.move;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.move.Move;
import dev.slipway.kube.hold.Hold;
import dev.slipway.lab.e2e.move.TwoManagers.Manager;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.RunningLab;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ends the command after each single write, which no signal could be timed to do. */
@Tag("long")
class MoveCrashIT extends EndToEnd {
    @Test
    void aMoveThatEndsAfterEachOfItsWritesCarriesOnInBothDirections() throws IOException {
        TwoManagers both = new TwoManagers(lab);
        List<String> instances = both.instances();
        List<String> objects = both.first.names();

        for (List<Manager> way : List.of(List.of(both.first, both.second), List.of(both.second, both.first))) {
            Manager from = way.get(0);
            Manager to = way.get(1);
            Set<String> seen = new HashSet<>();
            while (!runUntil(seen::add, from, to)) {
                assertThat(seen).hasSizeLessThan(200);
                assertOneOwner(from, to, objects);
                assertThat(both.instances()).isEqualTo(instances);
            }
            assertThat(seen).hasSizeGreaterThan(30);
            assertThat(to.names()).isEqualTo(objects);
            assertThat(from.names()).isEmpty();
            MoveIT.assertWhole(to);
        }
        assertThat(both.instances()).isEqualTo(instances);
    }

    @Test
    void aMoveCanBeUndoneUntilItIsDecidedAndSparesWhatTheDestinationHad() throws IOException {
        TwoManagers both = new TwoManagers(lab);
        Manager from = both.first;
        Manager to = both.second;
        to.kubectl("create", "secret", "generic", "motd", "--from-literal=text=hello");
        to.apply("""
                {apiVersion: slipway.dev/v1alpha1, kind: MachineSet, metadata: {name: theirs},
                 spec: {replicas: 0, template: {spec: {nodeClassName: theirs}}}}
                """);
        Predicate<String> aMachineIsCopied = write -> write.contains("/machines/") && write.contains("/status");

        runUntil(aMachineIsCopied, from, to);
        // The source's class comes to name a Secret that the destination has long had.
        Stream.of(from, to).forEach(side -> side.kubectl("create", "secret", "generic", "late", "--from-literal=a=b"));
        lab.patch(from.objects().all(NodeClass.class).get(0), "{spec: {credentials: {secretName: late}}}");
        assertThat(both.fail(to, from)).contains("it is held in the source: slipway move from");
        from.kubectl("annotate", "machineset", both.name, "slipway.dev/paused=true");
        both.succeed(from, to, "--abort");

        assertThat(to.kubectl("get", "slipway,secrets,configmaps", "-o", "name").lines())
                .containsExactlyInAnyOrder("machineset.slipway.dev/theirs", "secret/motd", "secret/late");
        lab.patch(from.objects().all(NodeClass.class).get(0), "{spec: {credentials: null}}");
        from.kubectl("annotate", "machineset", both.name, "slipway.dev/paused-");
        assertThat(to.hold()).isEqualTo("none");
        MoveIT.assertWhole(from);

        // With the destination out of reach, the manual says to release the source by hand. Its copies then go stale.
        runUntil(aMachineIsCopied, from, to);
        from.kubectl("annotate", "lease", "slipway-hold", "slipway.dev/hold-");
        String stale = to.objects().all(Machine.class).get(0).getMetadata().getName();
        from.kubectl("delete", "machine", stale);
        from.awaitReady(2);
        eventually(() -> assertThat(from.objects().all(Machine.class))
                .hasSize(2)
                .allMatch(machine -> machine.getStatus().nodeRef() != null));
        List<String> instances = both.instances();

        runUntil(write -> write.contains(Hold.MOVED_AWAY), from, to);
        assertThat(both.fail(from, to, "--abort")).contains("is the destination's already");
        both.succeed(from, to);

        assertThat(to.names()).contains("MachineSet/theirs").doesNotContain("Machine/" + stale);
        MoveIT.assertWhole(to);
        assertThat(both.instances()).isEqualTo(instances);
    }

    @Test
    void deletingTheNamespaceOfAnUnfinishedMovesCopiesTerminatesNothing() throws IOException {
        TwoManagers both = new TwoManagers(lab);
        both.succeed(both.first, both.second);
        List<String> instances = both.instances();
        runUntil(write -> write.contains("/machines/") && write.contains("/status"), both.second, both.first);

        both.first.kubectl("delete", "namespace", both.name, "--wait=false");

        eventually(() -> assertThat(both.first.objects().all(Machine.class))
                .isNotEmpty()
                .allMatch(Machine::isMarkedForDeletion));
        throughout(Duration.ofSeconds(15), () -> assertThat(both.instances()).isEqualTo(instances));
    }

    /** Whichever side may act has everything, and the other is held or has nothing. */
    private static void assertOneOwner(Manager from, Manager to, List<String> objects) {
        Manager owner = from.hold().equals(Hold.MOVED_AWAY) ? to : from;
        Manager other = owner.equals(to) ? from : to;
        assertThat(owner.names()).isEqualTo(objects);
        assertThat(other.hold()).isNotEqualTo("none");
    }

    /** Returns whether the move finished. After the last write, none of its requests gets through. */
    private static boolean runUntil(Predicate<String> isLast, Manager from, Manager to) {
        var end = new Interceptor() {
            volatile boolean hasEnded;

            @Override
            public synchronized void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
                if (hasEnded) {
                    throw new IllegalStateException("ended");
                }
                if (!request.method().equals("GET")) {
                    String body = String.valueOf(request.bodyString())
                            .replaceAll("[-0-9a-f]{36}|\\d+", "")
                            .replaceAll("(?s)\"(status|value|managedFields)\":.*", "$1");
                    hasEnded = isLast.test(request.method() + " " + request.uri() + " " + body);
                }
            }
        };
        try (KubernetesClient source = connect(from, end);
                KubernetesClient destination = connect(to, end)) {
            new Move(
                            source,
                            destination,
                            Set.of(from.name()),
                            Duration.ofMinutes(1),
                            new PrintWriter(Writer.nullWriter()))
                    .run();
            return true;
        } catch (RuntimeException e) {
            if (!end.hasEnded) {
                throw e;
            }
            return false;
        }
    }

    private static KubernetesClient connect(Manager manager, Interceptor interceptor) {
        Config config = Config.fromKubeconfig(RunningLab.read(manager.kubeconfig()));
        config.setRequestRetryBackoffLimit(0);
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("end", interceptor))
                .build();
    }
}
