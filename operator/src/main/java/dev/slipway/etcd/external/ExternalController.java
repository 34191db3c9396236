package dev.slipway.etcd.external;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.EtcdSurroundings;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.survey.SnapshotDonor;
import dev.slipway.etcd.survey.Survey;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Controller;
import dev.slipway.kube.MergePatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pass of an EtcdCluster whose membership is External: probe it, guard its Machines, back it up and report. */
public final class ExternalController implements Controller {
    private static final Duration LOOK_EVERY = Duration.ofSeconds(10);
    private static final Duration WHILE_HOLDING = Duration.ofSeconds(2);
    /** A pass may have waited in the queue since its probes ended. */
    private static final Duration FRESH = Duration.ofSeconds(3);

    /** Enough to probe seven members and a learner at once. */
    private static final int THREADS = 8;

    private final EtcdSurroundings world;
    private final ConfigObjects objects;
    private final ExternalReporter reporter;
    private final Map<Key, Memory> memories = new ConcurrentHashMap<>();

    private static final class Memory {
        final Prober prober;
        /** The client URLs that the members have told of. */
        Set<String> learned = Set.of();

        @Nullable
        Access access;

        Instant lookedAt = Instant.EPOCH;

        /** Left true by an exception, so that the next pass judges again and its failure counts as a second. */
        boolean judging;

        Memory(Prober prober) {
            this.prober = prober;
        }
    }

    public ExternalController(EtcdSurroundings world, ConfigObjects objects) {
        this.world = world;
        this.objects = objects;
        this.reporter = new ExternalReporter(world);
        world.clusters().onChange(cluster -> {
            if (world.clusters().get(Key.of(cluster)).isEmpty()) {
                memories.remove(Key.of(cluster));
            }
        });
        world.machines().onChange(machine -> {
            if (machine.isMarkedForDeletion()) {
                memories.keySet().stream()
                        .flatMap(key -> world.clusters().get(key).stream())
                        .filter(cluster -> new GuardPlanner(cluster).guards(machine))
                        .forEach(cluster -> world.clusters().wake(Key.of(cluster)));
            }
        });
    }

    @Override
    public Duration reconcile(Key key) {
        EtcdCluster cluster = world.clusters().get(key).orElse(null);
        if (cluster == null) {
            return LOOK_EVERY;
        }
        var guard = new GuardPlanner(cluster);
        List<Machine> machines = machinesBeside(key);
        if (Names.isSet(cluster, Names.PAUSED)) {
            return reportBlind(cluster, machines, Verdict.paused());
        }
        if (cluster.isMarkedForDeletion() && !isProtected(cluster, guard, machines)) {
            release(cluster, guard, machines);
            return LOOK_EVERY;
        }
        if (!cluster.hasFinalizer(Names.ETCD_FINALIZER)) {
            world.clusters().patch(cluster, new MergePatch().addFinalizer(cluster, Names.ETCD_FINALIZER));
            return Duration.ofMillis(100);
        }
        Memory memory = memories.computeIfAbsent(key, this::remember);
        Optional<Sighting> round = memory.prober.take();
        if (round.filter(found ->
                        world.clock().instant().isBefore(found.endedAt().plus(FRESH)))
                .isEmpty()) {
            boolean await = round.isPresent() || memory.judging;
            try {
                Duration wait = look(cluster, machines, memory, await);
                round = await ? memory.prober.take() : Optional.empty();
                if (round.isEmpty()) {
                    return wait;
                }
            } catch (InvalidInputException e) {
                return reportBlind(cluster, machines, Verdict.invalid(e.problems()));
            }
        }
        memory.judging = true;
        Duration wait = judge(cluster, machines, round.orElseThrow(), memory);
        memory.judging = false;
        return wait;
    }

    private void release(EtcdCluster cluster, GuardPlanner guard, List<Machine> machines) {
        // A stale cache could miss that it was protected again, and a deleted Machine goes as soon as its hooks do.
        world.clusters().requireCurrent(cluster);
        machines.stream()
                .filter(guard::guards)
                .forEach(machine -> world.machines().patch(machine, guard.unguard()));
        reporter.mirror(cluster, Set.of());
        world.clusters().patch(cluster, new MergePatch().removeFinalizer(cluster, Names.ETCD_FINALIZER));
    }

    private Duration look(EtcdCluster cluster, List<Machine> machines, Memory memory, boolean await) {
        // Its own status writes wake a cluster, and each round could cause another.
        Duration early = Duration.between(world.clock().instant(), memory.lookedAt.plusSeconds(1));
        if (!await && !early.isNegative() && !early.isZero()) {
            return early;
        }
        if (!memory.prober.isBusy()) {
            Access access = Access.of(cluster, objects);
            Set<String> urls = new TreeSet<>(access.endpoints());
            urls.addAll(memory.learned.isEmpty() ? usable(cluster.getStatus().endpoints().stream()) : memory.learned);
            memory.access = access;
            memory.lookedAt = world.clock().instant();
            memory.prober.look(
                    urls,
                    access.tls(),
                    machines.stream()
                            .filter(new GuardPlanner(cluster)::isLeaving)
                            .toList(),
                    await);
        }
        return LOOK_EVERY;
    }

    private Duration judge(EtcdCluster cluster, List<Machine> machines, Sighting sighting, Memory memory) {
        Access access = requireNonNull(memory.access);
        List<String> ids = sighting.clusterIds(access.endpoints());
        if (ids.size() > 1) {
            return reportBlind(
                    cluster,
                    machines,
                    Verdict.stalled(
                            "InvalidSpec",
                            "spec.external.endpoints: they belong to different clusters, "
                                    + String.join(" and ", ids)));
        }
        var survey = new Survey(ids.isEmpty() ? cluster.getStatus().clusterID() : ids.get(0), sighting.probes());
        if (survey.hasQuorum()) {
            memory.learned = usable(survey.members().stream().flatMap(member -> member.clientUrls().stream()));
            if (!sighting.asked(memory.learned)) {
                return Duration.ofMillis(100);
            }
        }
        var guard = new GuardPlanner(cluster);
        GuardPlanner.Plan plan = guard.next(machines, survey, sighting.leaving());
        plan.patches().forEach(world.machines()::patch);
        Backups.Report backups = world.safekeeping()
                .tend(
                        cluster,
                        SnapshotDonor.choose(survey, url -> memory.prober.dial(url, access.tls()), List.of()),
                        null);
        Verdict verdict = cluster.isMarkedForDeletion()
                ? ExternalDiagnosis.PROTECTED
                : ExternalDiagnosis.ofCluster(survey, plan.refusals());
        reporter.report(
                new ExternalReporter.View(cluster, access, survey, sighting.expiries(), machines),
                verdict.withRisks(backups.risks())
                        .withRisks(Stream.ofNullable(access.caExpiry())
                                .flatMap(expiry ->
                                        Risk.ofExpiringCa(
                                                "of the external etcd",
                                                expiry,
                                                world.clock().instant())
                                                .stream())
                                .toList()),
                backups.status());
        boolean holding = machines.stream().anyMatch(machine -> machine.isMarkedForDeletion() && guard.guards(machine));
        return Collections.min(List.of(holding ? WHILE_HOLDING : LOOK_EVERY, backups.lookAgain()));
    }

    /** Only the hooks are worth protecting: with them gone, deleting a namespace would take all the members at once. */
    private static boolean isProtected(EtcdCluster cluster, GuardPlanner guard, List<Machine> machines) {
        return cluster.getSpec().protectsFromDeletion()
                && !Names.isSet(cluster, Names.ORPHAN)
                && machines.stream().anyMatch(guard::guards);
    }

    private Duration reportBlind(EtcdCluster cluster, List<Machine> machines, Verdict verdict) {
        var nothing = Survey.empty(cluster.getStatus().clusterID());
        reporter.report(
                new ExternalReporter.View(cluster, null, nothing, Map.of(), machines),
                (cluster.isMarkedForDeletion() && verdict.state() == Verdict.State.STALLED
                                ? ExternalDiagnosis.PROTECTED
                                : verdict)
                        .withRisks(Risk.of(cluster.getStatus().conditions())),
                world.safekeeping().tend(cluster, null, null).status());
        return LOOK_EVERY;
    }

    private static Set<String> usable(Stream<String> urls) {
        return urls.filter(Access::isUrl).collect(Collectors.toSet());
    }

    private List<Machine> machinesBeside(Key key) {
        return world.machines().all().stream()
                .filter(machine -> machine.getMetadata().getNamespace().equals(key.namespace()))
                .sorted(Comparator.comparing(Names::of))
                .toList();
    }

    private Memory remember(Key key) {
        return new Memory(new Prober(
                world.dialer(),
                world.lanes().open("etcd " + key, THREADS),
                world.clock(),
                () -> world.clusters().wake(key)));
    }
}
