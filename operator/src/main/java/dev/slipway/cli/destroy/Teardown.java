package dev.slipway.cli.destroy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.slipway.api.Cluster;
import dev.slipway.api.Condition;
import dev.slipway.api.Host;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.LocalOperator;
import dev.slipway.cli.local.Progress;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cloud.Capabilities;
import dev.slipway.cloud.hosts.ClaimRecord;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.machine.record.LaunchRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Ends a cluster's instances with the real Machine and Host controllers, from the objects in the state directory. */
final class Teardown {
    static final String COMMAND = "destroy";

    private static final String COPYING = "Copying";
    private static final String DELETING = "Deleting";
    private static final String FOOTPRINT = "footprint";
    private static final String SERVER = "server";
    private static final Duration LIMIT = Duration.ofMinutes(30);
    private static final int ROUNDS = 120;
    private static final Duration STALL_LASTS = Duration.ofSeconds(30);

    private final StateDirectory state;
    private final LocalFlags local;
    private final Set<String> giveUp;
    private final Progress progress;
    private volatile Predicate<Machine> mayEnd = machine -> false;
    private Instant movedAt = Instant.now();

    Teardown(StateDirectory state, LocalFlags local, Set<String> giveUp, Progress progress) {
        this.state = state;
        this.local = local;
        this.giveUp = giveUp;
        this.progress = progress;
    }

    /** Returns the footprint of a destruction that has all that it needs in the state directory. */
    static Optional<Footprint> begun(StateDirectory state) {
        return state.checkpoint()
                .filter(checkpoint -> checkpoint.command().equals(COMMAND)
                        && checkpoint.stage().equals(DELETING))
                .map(checkpoint -> checkpoint
                        .value(FOOTPRINT)
                        .flatMap(text -> Json.read(text, Footprint.class))
                        .orElseThrow(() -> new CommandException(
                                state.path() + " was written by another release of slipway; finish with that one")));
    }

    /** Returns the API server of the cluster that any unfinished command is about. */
    static Optional<String> serverOf(StateDirectory state) {
        return state.checkpoint()
                .flatMap(checkpoint -> checkpoint.value(SERVER))
                .or(() -> begun(state).map(footprint -> footprint.endpoint().url()))
                .or(() -> state.objects()
                        .get(Cluster.class, state.cluster())
                        .map(cluster -> cluster.getSpec()
                                .controlPlaneOrThrow()
                                .endpoint()
                                .url()));
    }

    /**
     * Stores the subject. From then on no other command carries on from this directory.
     *
     * @param server the address in the kubeconfig, by which a later run finds this one once the API server is gone
     */
    void begin(Subject subject, @Nullable String server) {
        Checkpoint deleting = state.checkpoint()
                .filter(unused -> subject.source() == Subject.Source.DESTROY)
                .orElse(new Checkpoint(COMMAND, DELETING, server == null ? Map.of() : Map.of(SERVER, server)))
                .with(FOOTPRINT, Json.write(subject.footprint()));
        if (subject.source() == Subject.Source.CLUSTER || subject.source() == Subject.Source.FILES) {
            state.erase();
            state.save(deleting.at(COPYING));
        }
        // Nothing that another command stored is changed before the checkpoint, and nothing is missing after it.
        LocalObjects objects = state.objects();
        ObjectSet stored = DescribedCluster.stored(state);
        ObjectSet needed = new ObjectSet(subject.remains());
        needed.filter(stored.names().negate()).objects().forEach(objects::put);
        state.save(deleting);
        needed.filter(stored.names()).objects().forEach(objects::put);
        stored.filter(needed.names().negate())
                .objects()
                .forEach(object -> objects.remove(object.getKind(), Key.of(object)));
    }

    /** Returns the last survey, which found nothing of the cluster. The state directory is empty by then. */
    CloudSurvey.Result finish() {
        LocalObjects objects = state.objects();
        CloudSurvey.Result found;
        try (LocalOperator operator = LocalOperator.start(
                state,
                local,
                object -> object instanceof Host || (object instanceof Machine machine && mayEnd.test(machine)))) {
            CloudSurvey survey = new CloudSurvey(operator.clouds(), objects);
            found = endAll(survey);
            if (found.footprint().operatorMayRun()) {
                progress.step(
                        "Waiting five minutes, in case the cluster's operator launched an instance that no listing shows yet");
                Uninterruptibles.sleepUninterruptibly(Capabilities.LONGEST_LAUNCH_LAG);
                found = endAll(survey);
            }
        }
        state.erase();
        return found;
    }

    private CloudSurvey.Result endAll(CloudSurvey survey) {
        LocalObjects objects = state.objects();
        for (int round = 0; round < ROUNDS; round++) {
            CloudSurvey.Result found = survey.take(begun(state).orElseThrow());
            Footprint footprint = found.footprint();
            state.save(state.checkpoint().orElseThrow().with(FOOTPRINT, Json.write(footprint)));
            if (found.own().isEmpty()
                    && found.members().isEmpty()
                    && objects.list(Machine.class).isEmpty()) {
                return found;
            }
            for (CloudSurvey.Found one : found.own()) {
                if (objects.get(Machine.class, one.identity().machine()).isEmpty()) {
                    objects.put(Remains.adopting(one.account(), one.instance()));
                }
            }
            if (footprint.operatorMayRun()) {
                end(
                        "the control plane",
                        machine -> footprint.isControlPlane(
                                LaunchRecord.readable(machine).orElseThrow().identity()));
            }
            end("the instances", machine -> true);
            // This comes last, so that a cluster whose instances cannot be terminated can still be reached.
            for (Footprint.Backend member : found.members()) {
                progress.step("Taking " + member.instanceId() + " out of the load balancer");
                survey.remove(footprint.endpoint(), member);
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
        }
        throw new CommandException("the cloud still shows instances or load balancer members");
    }

    private void end(String what, Predicate<Machine> which) {
        Supplier<List<Machine>> left =
                () -> state.objects().list(Machine.class).stream().filter(which).toList();
        if (left.get().isEmpty()) {
            return;
        }
        progress.step("Terminating " + what);
        movedAt = Instant.now();
        mayEnd = which;
        progress.await(what + " to be gone", LIMIT, left, () -> isOver(left.get()));
        mayEnd = machine -> false;
    }

    private boolean isOver(List<Machine> left) {
        giveUpHosts();
        if (left.stream().anyMatch(machine -> !isStalled(machine.getStatus().conditions()))) {
            movedAt = Instant.now();
        } else if (!left.isEmpty() && Instant.now().isAfter(movedAt.plus(STALL_LASTS))) {
            throw new CommandException(
                    left.stream().map(Names::of).collect(Collectors.joining(", "))
                            + " cannot be terminated, for the reason above"
                            + (state.objects().list(Host.class).isEmpty()
                                    ? ""
                                    : ". If a Host's server will not come back, add --give-up HOST, in place of any kubectl command"));
        }
        return left.isEmpty();
    }

    /** A Host is given up only once its cleaning has been tried, so one that answers after all is cleaned. */
    private void giveUpHosts() {
        for (Host host : state.objects().list(Host.class)) {
            ClaimRecord claim = ClaimRecord.holding(host).orElse(null);
            if (claim != null
                    && giveUp.contains(Names.of(host))
                    && claim.phase() == ClaimRecord.Phase.RELEASING
                    && isStalled(host.getStatus().conditions())
                    && !claim.id().equals(Names.annotation(host, Names.GIVE_UP))) {
                try {
                    state.objects().patch(host, new MergePatch().annotation(Names.GIVE_UP, claim.id()));
                    progress.step(
                            "Giving up Host " + Names.of(host) + ". Its server keeps its data and its keys: erase it");
                } catch (StaleException e) {
                    // The next poll tries again.
                }
            }
        }
    }

    private static boolean isStalled(List<Condition> conditions) {
        return Condition.isTrue(conditions, Condition.STALLED);
    }
}
