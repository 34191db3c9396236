package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterNetwork;
import dev.slipway.api.ClusterStatus;
import dev.slipway.api.Condition;
import dev.slipway.api.ControlPlaneSettings;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Problem;
import dev.slipway.api.Verdict;
import dev.slipway.kube.ApiErrors;
import dev.slipway.target.Reach;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One pass over a Cluster that has a {@code controlPlane}, and what this process remembers between passes. All of that can be lost. */
final class BuiltCluster {
    static final Duration SETTLED = Duration.ofSeconds(10);
    private static final Duration SOON = Duration.ofSeconds(1);

    /** Enough to ask seven servers and a successor at once. */
    private static final int THREADS = 8;

    final String uid;
    private final ClusterSurroundings world;
    private final FoundationKeeper foundation;
    private final EndpointKeeper endpoint;
    private final AccessKeeper keys;
    private final FirstObjects firstObjects;

    private boolean wasReady;

    record Outcome(Verdict verdict, Duration lookAgain) {}

    BuiltCluster(Cluster cluster, ClusterSurroundings world, Balancer balancer) {
        Key key = Key.of(cluster);
        this.uid = cluster.getMetadata().getUid();
        this.world = world;
        this.foundation = new FoundationKeeper(world);
        this.keys = new AccessKeeper(world);
        this.firstObjects = new FirstObjects(world);
        this.endpoint = new EndpointKeeper(
                world,
                balancer,
                new ApiServerProber(
                        world.apiServers(),
                        world.lanes().open("api servers " + key, THREADS),
                        world.clock(),
                        () -> world.clusters().wake(key)));
        this.wasReady = Condition.isTrue(cluster.getStatus().conditions(), Condition.READY);
    }

    void pause(Household home) {
        foundation.pause(home);
    }

    /** Empty after a write to a Machine. */
    Optional<Outcome> run(Household home) {
        Optional<Verdict> refusal = refusing(() -> foundation.keep(home));
        Optional<Verdict> keyless = refusing(() -> {
            home.foundation().ifPresent(etcd -> keys.keep(home.cluster(), etcd));
            return Optional.empty();
        });
        return endpoint.tend(home, keys.access().map(AccessKeeper.Access::probe).orElse(null), false)
                .map(report -> refusal.or(() -> keyless)
                        .map(verdict -> new Outcome(verdict, report.lookAgain()))
                        .orElseGet(() -> judge(home, report)));
    }

    /** While the cluster is taken down, its machines still have to leave the endpoint. Empty after a write. */
    Optional<Duration> windDown(Household home) {
        return endpoint.tend(
                        home,
                        null,
                        home.foundation()
                                .filter(etcd -> !etcd.isMarkedForDeletion())
                                .isEmpty())
                .map(EndpointKeeper.Report::lookAgain);
    }

    ClusterStatus status(Household home, List<Condition> conditions) {
        Cluster cluster = home.cluster();
        ClusterStatus last = cluster.getStatus();
        Optional<ClusterNetwork> network =
                home.foundation().map(etcd -> etcd.getSpec().controlPlane()).map(ControlPlaneSettings::network);
        return new ClusterStatus(
                cluster.getMetadata().getGeneration(),
                conditions,
                Readiness.oldestServer(home).map(KubernetesVersion::toString).orElse(last.kubernetesVersion()),
                cluster.getSpec().plane().endpoint().url(),
                network.map(ClusterNetwork::dnsAddress).orElse(null),
                network.map(ClusterNetwork::domain).orElse(null),
                home.controlPlane().size(),
                Readiness.serving(home).size(),
                keys.kubeconfigExpiry().isEmpty()
                        ? last.kubeconfigSecretName()
                        : cluster.kubeconfigSecret().name(),
                keys.kubeconfigExpiry().map(Instant::toString).orElse(last.kubeconfigExpiresAt()),
                keys.access().map(access -> access.caExpiry().toString()).orElse(last.caExpiresAt()));
    }

    private Outcome judge(Household home, EndpointKeeper.Report report) {
        Optional<Verdict> api = api(home);
        // A new process has yet to connect and to find the first objects there. That is no news of the cluster.
        wasReady &= api.filter(verdict -> verdict.reason().matches("Connecting|Initializing"))
                .isPresent();
        Verdict verdict = Readiness.of(
                home, report, wasReady ? Optional.empty() : api, world.clock().instant());
        boolean isCurrent = home.foundation()
                .filter(etcd -> etcd.getSpec().equals(Foundation.spec(home.cluster())))
                .isPresent();
        return new Outcome(
                verdict.state() == Verdict.State.READY && !isCurrent
                        ? Verdict.waiting(
                                "WaitingForEtcd",
                                "waiting for EtcdCluster " + home.key().name() + " to take the edit")
                        : verdict,
                api.isPresent() ? Collections.min(List.of(SOON, report.lookAgain())) : report.lookAgain());
    }

    private Optional<Verdict> api(Household home) {
        String etcdId =
                home.foundation().map(etcd -> etcd.getStatus().clusterID()).orElse(null);
        if (etcdId == null || Readiness.serving(home).isEmpty()) {
            return Optional.of(Verdict.waiting("WaitingForAPIServer", "waiting for an API server to serve"));
        }
        Reach reach = world.targets().reach(home.key());
        return reach.isConnected()
                ? firstObjects.ensure(home.cluster(), etcdId, reach.require())
                : Optional.of(reach.verdict());
    }

    /** One part's refusal must not keep a machine from joining or leaving the endpoint. */
    private static Optional<Verdict> refusing(Supplier<Optional<Verdict>> work) {
        try {
            return work.get();
        } catch (InvalidInputException e) {
            return Optional.of(Verdict.stalled("InvalidSpec", Problem.describe(e.problems())));
        } catch (KubernetesClientException e) {
            if (!ApiErrors.isRefusal(e)) {
                throw e;
            }
            return Optional.of(Verdict.stalled("KubernetesRefused", ApiErrors.describe(e)));
        }
    }
}
