package dev.slipway.node;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.DeletionSpec;
import dev.slipway.api.Formats;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.cloud.Backoff;
import dev.slipway.kube.JsonPatch;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Drains a Node in short passes: cordon, evict, wait for the pods to go, wait for their volumes to detach.
 *
 * <p>A disruption budget can hold a reachable node for ever, unless the user has set a deadline. Every other wait is
 * bounded. The times that the deadlines count from are stored on the Node, so a restart does not move them.
 */
public final class DrainPlanner {
    private static final Backoff BETWEEN_EVICTIONS = new Backoff(Duration.ofSeconds(2), Duration.ofSeconds(30));
    private static final Duration SOON = Duration.ofSeconds(2);

    /** How long a scheduler may take to see a cordon. */
    private static final Duration SCHEDULER_LAG = Duration.ofSeconds(10);
    /** After this long past its grace period a pod's containers are dead, whatever keeps the object. */
    private static final Duration STUCK_AFTER = Duration.ofMinutes(2);

    private static final int NAMED_AT_MOST = 5;

    private DrainPlanner() {}

    /**
     * @param pods all on the Node, read after it was cordoned
     * @param volumes those attached that no staying pod uses
     */
    public record Snapshot(
            Node node,
            Instant deletedAt,
            DeletionSpec deadlines,
            List<Pod> pods,
            List<String> volumes,
            Pass lastPass,
            boolean evicting) {}

    /**
     * @param refusals what refused each pod's eviction
     * @param fruitless how many passes in a row have evicted nothing
     */
    public record Pass(Instant at, Map<Key, String> refusals, int fruitless) {
        public static final Pass NONE = new Pass(Instant.EPOCH, Map.of(), 0);

        public Pass then(Instant now, int tried, Map<Key, String> refused) {
            return new Pass(now, refused, refused.size() < tried ? 0 : fruitless + 1);
        }

        Instant nextAt() {
            return at.plus(BETWEEN_EVICTIONS.after(fruitless));
        }
    }

    public sealed interface Next {}

    public record Patch(JsonPatch patch) implements Next {}

    public record Evict(List<Pod> pods) implements Next {}

    public record Wait(String reason, String message, Duration recheck) implements Next {
        Wait(String reason, String message) {
            this(reason, message, SOON);
        }
    }

    /** @param cutShort which deadline ended the drain, if one did */
    public record Done(@Nullable String cutShort) implements Next {}

    public static boolean isCordoned(Node node) {
        return Boolean.TRUE.equals(node.getSpec().getUnschedulable())
                && stamp(node, Names.NODE_DRAIN_STARTED).isPresent();
    }

    /** Pods that belong to the node itself. They keep running, since volumes and networking need them to the end. */
    public static boolean stays(Pod pod) {
        return Names.annotation(pod, "kubernetes.io/config.mirror") != null
                || pod.getMetadata().getOwnerReferences().stream()
                        .anyMatch(owner -> Boolean.TRUE.equals(owner.getController())
                                && owner.getKind().equals("DaemonSet"));
    }

    /** Puts a Node back to work whose drain was given up: its Machine was orphaned, and another has adopted it. */
    public static Optional<JsonPatch> undo(Node node) {
        NodeEdit edit = new NodeEdit(node);
        edit.annotations(Map.of(), List.of(Names.NODE_DRAIN_STARTED, Names.NODE_DETACH_STARTED, Names.NODE_CORDONED));
        if (stamp(node, Names.NODE_CORDONED).isPresent() && node.getSpec().getUnschedulable() != null) {
            edit.patch().remove("/spec/unschedulable");
        }
        return Optional.of(edit.patch()).filter(JsonPatch::changesSomething);
    }

    public static Next next(Snapshot seen, Instant now) {
        Node node = seen.node();
        if (!isCordoned(node)) {
            return cordon(node, now);
        }
        Instant started = later(stamp(node, Names.NODE_DRAIN_STARTED).orElseThrow(), seen.deletedAt());
        Instant cordoned = later(stamp(node, Names.NODE_CORDONED).orElse(started), started);
        Optional<Instant> unreachable = NodeHealth.unreachableSince(node);
        List<Pod> leaving = seen.pods().stream()
                .filter(pod -> mustLeave(pod, cordoned, unreachable.isPresent(), now))
                .toList();
        if (leaving.isEmpty()) {
            // An unreachable kubelet unmounts nothing: only terminating the instance frees its volumes.
            return seen.volumes().isEmpty() || unreachable.isPresent() ? new Done(null) : detach(seen, started, now);
        }
        return passedDeadline(seen.deadlines(), started, unreachable, now)
                .<Next>map(deadline -> new Done(deadline + " passed with " + somePods(leaving) + " still there"))
                .orElseGet(() -> evict(seen, leaving, started, now));
    }

    private static Next cordon(Node node, Instant now) {
        Map<String, Instant> stamps = new TreeMap<>();
        stamps.put(
                Names.NODE_DRAIN_STARTED, stamp(node, Names.NODE_DRAIN_STARTED).orElse(now));
        if (!Boolean.TRUE.equals(node.getSpec().getUnschedulable())) {
            stamps.put(Names.NODE_CORDONED, now);
        }
        return new Patch(stamped(node, stamps).add("/spec/unschedulable", true));
    }

    private static Next evict(Snapshot seen, List<Pod> leaving, Instant started, Instant now) {
        List<Pod> unevicted =
                leaving.stream().filter(pod -> !pod.isMarkedForDeletion()).toList();
        if (!unevicted.isEmpty()
                && !seen.evicting()
                && !now.isBefore(seen.lastPass().nextAt())) {
            return new Evict(unevicted);
        }
        List<String> blocked = unevicted.stream()
                .map(Key::of)
                .filter(seen.lastPass().refusals()::containsKey)
                .map(pod -> "pod " + pod + " (" + seen.lastPass().refusals().get(pod) + ")")
                .toList();
        return blocked.isEmpty()
                ? new Wait("Draining", "waiting for " + somePods(leaving) + " to stop")
                : new Wait(
                        "DrainBlocked",
                        "waiting to evict " + some(blocked) + "; make room for it, or set spec.deletion.drainTimeout",
                        whileBlocked(seen, started, now));
    }

    private static Duration whileBlocked(Snapshot seen, Instant started, Instant now) {
        Instant nextPass = seen.lastPass().nextAt();
        Instant due = seen.deadlines()
                .drainLimit()
                .map(started::plus)
                .filter(nextPass::isAfter)
                .orElse(nextPass);
        return Collections.max(List.of(Duration.between(now, due), SOON));
    }

    private static Optional<String> passedDeadline(
            DeletionSpec deadlines, Instant started, Optional<Instant> unreachable, Instant now) {
        if (deadlines
                .drainLimit()
                .filter(limit -> !now.isBefore(started.plus(limit)))
                .isPresent()) {
            return Optional.of("spec.deletion.drainTimeout");
        }
        return unreachable
                .filter(since -> !now.isBefore(later(since, started).plus(deadlines.unreachableLimit())))
                .map(since -> "spec.deletion.unreachableTimeout");
    }

    private static Next detach(Snapshot seen, Instant started, Instant now) {
        Optional<Instant> since = stamp(seen.node(), Names.NODE_DETACH_STARTED);
        if (since.isEmpty()) {
            return new Patch(stamped(seen.node(), Map.of(Names.NODE_DETACH_STARTED, now)));
        }
        String volumes = some(seen.volumes().stream()
                .map(volume -> "PersistentVolume " + volume)
                .toList());
        return now.isBefore(later(since.get(), started).plus(seen.deadlines().detachLimit()))
                ? new Wait("DetachingVolumes", "waiting for " + volumes + " to detach")
                : new Done("spec.deletion.volumeDetachTimeout passed with " + volumes + " still attached");
    }

    private static boolean mustLeave(Pod pod, Instant cordoned, boolean unreachable, Instant now) {
        if (stays(pod) || isFinished(pod)) {
            return false;
        }
        if (pod.isMarkedForDeletion()) {
            Instant graceEnds = Instant.parse(pod.getMetadata().getDeletionTimestamp());
            return now.isBefore(unreachable ? graceEnds : graceEnds.plus(STUCK_AFTER));
        }
        // One that came in spite of the cordon, by a toleration or by naming its node, would come back after every
        // eviction.
        return !Instant.parse(pod.getMetadata().getCreationTimestamp())
                .isAfter(ignoresCordon(pod) ? cordoned : cordoned.plus(SCHEDULER_LAG));
    }

    /**
     * An evicted pod gets its last phase before the kubelet has unmounted its volumes and deleted it for good, with a
     * grace period of zero. An instance that ended in between would leave the pod, and block a StatefulSet's next one.
     */
    private static boolean isFinished(Pod pod) {
        String phase = pod.getStatus() == null ? null : pod.getStatus().getPhase();
        return ("Succeeded".equals(phase) || "Failed".equals(phase))
                && requireNonNullElse(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L) == 0;
    }

    private static boolean ignoresCordon(Pod pod) {
        return pod.getSpec().getTolerations().stream()
                .filter(toleration -> Set.of("", "NoSchedule").contains(requireNonNullElse(toleration.getEffect(), "")))
                .anyMatch(toleration -> Set.of("", "node.kubernetes.io/unschedulable")
                        .contains(requireNonNullElse(toleration.getKey(), "")));
    }

    private static JsonPatch stamped(Node node, Map<String, Instant> stamps) {
        Map<String, String> annotations = new TreeMap<>();
        stamps.forEach((name, time) ->
                annotations.put(name, time.truncatedTo(ChronoUnit.SECONDS).toString()));
        NodeEdit edit = new NodeEdit(node);
        edit.annotations(annotations, List.of());
        return edit.patch();
    }

    private static Optional<Instant> stamp(Node node, String annotation) {
        return Formats.time(Names.annotation(node, annotation));
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    private static String somePods(List<Pod> pods) {
        return some(pods.stream().map(pod -> "pod " + Key.of(pod)).toList());
    }

    private static String some(List<String> names) {
        String first = names.stream().sorted().limit(NAMED_AT_MOST).collect(Collectors.joining(", "));
        return names.size() <= NAMED_AT_MOST ? first : first + " and " + (names.size() - NAMED_AT_MOST) + " more";
    }
}
