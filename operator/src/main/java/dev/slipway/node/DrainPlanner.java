package dev.slipway.node;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.DeletionSpec;
import dev.slipway.api.Formats;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.kube.JsonPatch;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Drains a Node in short passes: cordon, evict, wait for the pods to go, wait for their volumes to detach.
 *
 * <p>A disruption budget can hold a reachable node for ever, unless the user has set a deadline. Every other wait is
 * bounded. The times that the deadlines count from are stored on the Node, so a restart does not move them.
 */
public final class DrainPlanner {
    private static final Duration BETWEEN_EVICTIONS = Duration.ofSeconds(3);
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
            Pass lastPass) {}

    /** @param refusals what refused each pod's eviction */
    public record Pass(Instant at, Map<Key, String> refusals) {
        public static final Pass NONE = new Pass(Instant.EPOCH, Map.of());
    }

    public sealed interface Next {}

    public record Patch(JsonPatch patch) implements Next {}

    public record Evict(List<Pod> pods) implements Next {}

    public record Wait(String reason, String message) implements Next {}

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

    public static Next next(Snapshot seen, Instant now) {
        Node node = seen.node();
        Optional<Instant> stamped = stamp(node, Names.NODE_DRAIN_STARTED);
        if (!isCordoned(node)) {
            return new Patch(
                    stamped(node, Names.NODE_DRAIN_STARTED, stamped.orElse(now)).add("/spec/unschedulable", true));
        }
        Instant started = later(stamped.orElseThrow(), seen.deletedAt());
        Optional<Instant> unreachable = NodeHealth.unreachableSince(node);
        List<Pod> leaving = seen.pods().stream()
                .filter(pod -> mustLeave(pod, started, unreachable.isPresent(), now))
                .toList();
        if (leaving.isEmpty()) {
            // An unreachable kubelet unmounts nothing: only terminating the instance frees its volumes.
            return seen.volumes().isEmpty() || unreachable.isPresent() ? new Done(null) : detach(seen, started, now);
        }
        List<Pod> unevicted =
                leaving.stream().filter(pod -> !pod.isMarkedForDeletion()).toList();
        Optional<String> deadline = passedDeadline(seen.deadlines(), started, unreachable, now);
        if (deadline.isPresent()) {
            return new Done(deadline.get() + " passed with "
                    + some(leaving.stream().map(pod -> "pod " + Key.of(pod)).toList()) + " still there");
        }
        if (!unevicted.isEmpty() && !now.isBefore(seen.lastPass().at().plus(BETWEEN_EVICTIONS))) {
            return new Evict(unevicted);
        }
        List<String> blocked = unevicted.stream()
                .map(Key::of)
                .filter(seen.lastPass().refusals()::containsKey)
                .map(pod -> "pod " + pod + " (" + seen.lastPass().refusals().get(pod) + ")")
                .toList();
        return blocked.isEmpty()
                ? new Wait(
                        "Draining",
                        "waiting for "
                                + some(leaving.stream()
                                        .map(pod -> "pod " + Key.of(pod))
                                        .toList()) + " to stop")
                : new Wait(
                        "DrainBlocked",
                        "waiting to evict " + some(blocked) + "; make room for it, or set spec.deletion.drainTimeout");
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
            return new Patch(stamped(seen.node(), Names.NODE_DETACH_STARTED, now));
        }
        String volumes = some(seen.volumes().stream()
                .map(volume -> "PersistentVolume " + volume)
                .toList());
        return now.isBefore(later(since.get(), started).plus(seen.deadlines().detachLimit()))
                ? new Wait("DetachingVolumes", "waiting for " + volumes + " to detach")
                : new Done("spec.deletion.volumeDetachTimeout passed with " + volumes + " still attached");
    }

    private static boolean mustLeave(Pod pod, Instant started, boolean unreachable, Instant now) {
        String phase = pod.getStatus() == null ? null : pod.getStatus().getPhase();
        if (stays(pod) || "Succeeded".equals(phase) || "Failed".equals(phase)) {
            return false;
        }
        if (pod.isMarkedForDeletion()) {
            Instant graceEnds = Instant.parse(pod.getMetadata().getDeletionTimestamp());
            return now.isBefore(unreachable ? graceEnds : graceEnds.plus(STUCK_AFTER));
        }
        // One that came after the cordon, because it tolerates it, would come back after every eviction.
        return !(ignoresCordon(pod)
                && Instant.parse(pod.getMetadata().getCreationTimestamp()).isAfter(started));
    }

    private static boolean ignoresCordon(Pod pod) {
        return pod.getSpec().getTolerations().stream()
                .filter(toleration -> Set.of("", "NoSchedule").contains(requireNonNullElse(toleration.getEffect(), "")))
                .anyMatch(toleration -> Set.of("", "node.kubernetes.io/unschedulable")
                        .contains(requireNonNullElse(toleration.getKey(), "")));
    }

    private static JsonPatch stamped(Node node, String annotation, Instant time) {
        NodeEdit edit = new NodeEdit(node);
        edit.annotations(Map.of(annotation, time.truncatedTo(ChronoUnit.SECONDS).toString()), List.of());
        return edit.patch();
    }

    private static Optional<Instant> stamp(Node node, String annotation) {
        return Formats.time(Names.annotation(node, annotation));
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    private static String some(List<String> names) {
        String first = names.stream().sorted().limit(NAMED_AT_MOST).collect(Collectors.joining(", "));
        return names.size() <= NAMED_AT_MOST ? first : first + " and " + (names.size() - NAMED_AT_MOST) + " more";
    }
}
