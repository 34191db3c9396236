package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterStatus;
import dev.slipway.api.Condition;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.api.Verdict;
import dev.slipway.kube.Controller;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.OrphanCascade;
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
    private final OrphanCascade cascade;
    private final Map<Key, BuiltCluster> built = new ConcurrentHashMap<>();

    public ClusterController(ClusterSurroundings world) {
        this.world = world;
        this.households = Household.finder(world);
        this.balancer = new Balancer(world.clouds(), world.clock(), world.clusters()::wake);
        this.cascade = new OrphanCascade(world.objects(), world.clock());
        this.deletion = new ClusterDeletion(world, cascade);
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
                return Care.SETTLED;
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
        if (!cluster.hasFinalizer(Names.CLUSTER_FINALIZER)) {
            world.clusters().patch(cluster, new MergePatch().addFinalizer(cluster, Names.CLUSTER_FINALIZER));
            return Optional.empty();
        }
        cascade.prepare(cluster);
        Care care = careOf(cluster);
        if (Names.isSet(cluster, Names.PAUSED)) {
            care.pause(home);
            report(home, care, Verdict.paused());
            return Optional.of(Care.SETTLED);
        }
        if (!Names.isSet(cluster, Names.ORPHAN) && cascade.isRequested(cluster, home.machines())) {
            deletion.release(cluster);
            return Optional.of(Care.SETTLED);
        }
        Optional<Verdict> kept = ClusterDeletion.refusal(home);
        if (cluster.isMarkedForDeletion() && kept.isEmpty()) {
            return end(home, care);
        }
        Optional<Care.Outcome> outcome = care.run(home);
        outcome.ifPresent(found -> report(home, care, kept.orElse(found.verdict())));
        return outcome.map(Care.Outcome::lookAgain);
    }

    private Optional<Duration> end(Household home, Care care) {
        // Instances that are let go of stay behind the endpoint.
        Optional<Duration> resting =
                Names.isSet(home.cluster(), Names.ORPHAN) ? Optional.of(Care.SETTLED) : care.windDown(home);
        if (resting.isPresent()) {
            deletion.advance(home).ifPresent(waiting -> report(home, care, waiting));
        }
        return resting;
    }

    private Care careOf(Cluster cluster) {
        Key key = Key.of(cluster);
        if (!cluster.getSpec().buildsControlPlane()) {
            return new ExistingCluster(world.targets().reach(key));
        }
        BuiltCluster known = built.get(key);
        if (known == null || !known.uid.equals(cluster.getMetadata().getUid())) {
            known = new BuiltCluster(cluster, world, balancer);
            built.put(key, known);
        }
        return known;
    }

    private void report(Household home, Care care, Verdict verdict) {
        Cluster cluster = home.cluster();
        ClusterStatus last = cluster.getStatus();
        long generation = cluster.getMetadata().getGeneration();
        List<Risk> risks = care.risks(home);
        List<Condition> conditions = verdict.withRisks(risks)
                .toConditions(last.conditions(), generation, world.clock().instant());
        ClusterStatus status = care.status(home, conditions);
        if (status.equals(last)) {
            return;
        }
        world.clusters().writeStatus(cluster, status);
        world.events().newRisks(cluster, last.conditions(), Risk.of(conditions));
        if (verdict.state() == Verdict.State.STALLED
                && Verdict.of(last.conditions())
                        .filter(old -> old.reason().equals(verdict.reason()))
                        .isEmpty()) {
            world.events().warning(cluster, verdict.reason(), verdict.message());
        }
    }
}
