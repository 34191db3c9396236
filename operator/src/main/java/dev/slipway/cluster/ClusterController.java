package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterStatus;
import dev.slipway.api.Condition;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.kube.Controller;
import dev.slipway.kube.MergePatch;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Reports on a Cluster that exists, keeps one that Slipway builds, and ends either. It adds and removes no machine itself. */
public final class ClusterController implements Controller {
    private static final int STEPS_PER_PASS = 16;
    private static final Duration AT_ONCE = Duration.ofMillis(100);

    private final ClusterSurroundings world;
    private final Function<Cluster, Household> households;
    private final Balancer balancer;
    private final ClusterDeletion deletion;
    private final Map<Key, BuiltCluster> built = new ConcurrentHashMap<>();

    public ClusterController(ClusterSurroundings world) {
        this.world = world;
        this.households = Household.finder(world);
        this.balancer = new Balancer(world.clouds(), world.clock(), world.clusters()::wake);
        this.deletion = new ClusterDeletion(world);
        world.clusters().onChange(cluster -> {
            if (world.clusters().get(Key.of(cluster)).isEmpty()) {
                built.remove(Key.of(cluster));
                balancer.forget(Key.of(cluster));
            }
        });
    }

    @Override
    public Duration reconcile(Key key) {
        for (int steps = 0; steps < STEPS_PER_PASS; steps++) {
            Cluster cluster = world.clusters().get(key).orElse(null);
            if (cluster == null || (cluster.isMarkedForDeletion() && !cluster.hasFinalizer(Names.CLUSTER_FINALIZER))) {
                return BuiltCluster.SETTLED;
            }
            Optional<Duration> resting = pass(households.apply(cluster));
            if (resting.isPresent()) {
                return Collections.max(List.of(AT_ONCE, resting.get()));
            }
        }
        return AT_ONCE;
    }

    /** Takes a step, or says how long to rest. */
    private Optional<Duration> pass(Household home) {
        Cluster cluster = home.cluster();
        Optional<BuiltCluster> plane = planeOf(cluster);
        if (!cluster.hasFinalizer(Names.CLUSTER_FINALIZER)) {
            world.clusters().patch(cluster, new MergePatch().addFinalizer(cluster, Names.CLUSTER_FINALIZER));
            return Optional.empty();
        }
        if (Names.isSet(cluster, Names.PAUSED)) {
            plane.ifPresent(found -> found.pause(home));
            report(home, Verdict.waiting("Paused", "waiting for the annotation " + Names.PAUSED + " to be removed"));
            return Optional.of(BuiltCluster.SETTLED);
        }
        Optional<Verdict> kept = ClusterDeletion.refusal(home);
        if (cluster.isMarkedForDeletion() && kept.isEmpty()) {
            return end(home, plane);
        }
        Optional<BuiltCluster.Outcome> outcome = plane.isPresent()
                ? plane.get().run(home)
                : Optional.of(new BuiltCluster.Outcome(
                        ExistingCluster.of(cluster, world.targets()).verdict(), BuiltCluster.SETTLED));
        outcome.ifPresent(found -> report(home, kept.orElse(found.verdict())));
        return outcome.map(BuiltCluster.Outcome::lookAgain);
    }

    private Optional<Duration> end(Household home, Optional<BuiltCluster> plane) {
        // Instances that are let go of stay behind the endpoint.
        Optional<Duration> resting = plane.isEmpty() || Names.isSet(home.cluster(), Names.ORPHAN)
                ? Optional.of(BuiltCluster.SETTLED)
                : plane.get().windDown(home);
        if (resting.isPresent()) {
            deletion.advance(home).ifPresent(waiting -> report(home, waiting));
        }
        return resting;
    }

    private Optional<BuiltCluster> planeOf(Cluster cluster) {
        return Optional.of(cluster)
                .filter(found -> found.getSpec().buildsControlPlane())
                .map(found -> built.compute(
                        Key.of(cluster),
                        (key, known) -> known != null
                                        && known.uid.equals(
                                                cluster.getMetadata().getUid())
                                ? known
                                : new BuiltCluster(cluster, world, balancer)));
    }

    private void report(Household home, Verdict verdict) {
        Cluster cluster = home.cluster();
        ClusterStatus last = cluster.getStatus();
        long generation = cluster.getMetadata().getGeneration();
        List<Condition> conditions = verdict.toConditions(
                last.conditions(), generation, world.clock().instant());
        ClusterStatus status = planeOf(cluster)
                .map(plane -> plane.status(home, conditions))
                .orElseGet(() -> new ClusterStatus(
                        generation,
                        conditions,
                        ExistingCluster.of(cluster, world.targets()).kubernetesVersion(),
                        null,
                        null,
                        null,
                        null,
                        null,
                        cluster.kubeconfigSecret().name(),
                        null,
                        null));
        if (status.equals(last)) {
            return;
        }
        world.clusters().writeStatus(cluster, status);
        if (verdict.state() == Verdict.State.STALLED
                && Verdict.of(last.conditions())
                        .filter(old -> old.reason().equals(verdict.reason()))
                        .isEmpty()) {
            world.events().warning(cluster, verdict.reason(), verdict.message());
        }
    }
}
