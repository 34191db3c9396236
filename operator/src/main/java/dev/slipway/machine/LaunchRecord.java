package dev.slipway.machine;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.cloud.Clouds;
import dev.slipway.cloud.Connection;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Placement;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.Json;
import dev.slipway.kube.Recent;
import dev.slipway.node.JoinTokens;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a Machine has asked of the cloud, and what came of it. It is written under an optimistic lock before the cloud is
 * called, in an annotation, since a restore may drop the status. Its JSON is a stored format.
 *
 * @param request null for an instance that was adopted
 * @param refusal why an earlier attempt failed, or this one if {@code retryAt} is set
 * @param handoff null when the launch has none, or was adopted
 * @param retryAt set once this attempt is known to have made no instance
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record LaunchRecord(
        Identity identity,
        Connection connection,
        String account,
        Placement placement,
        Map<String, String> tags,
        @Nullable Request request,
        @Nullable Cause refusal,
        @Nullable Instant retryAt,
        @Nullable Binding instance,
        @Nullable Cause failure,
        @Nullable HandoffRecord handoff) {
    /** By their text. Each step of each pass reads its Machine's record, and so does the index at each event. */
    private static final Recent<String, LaunchRecord> PARSED = new Recent<>(512);

    private static final String FIELD = "metadata.annotations[" + Names.LAUNCH + "]";

    /**
     * The rest of what the request is rebuilt from.
     *
     * @param revision the name of the revision's Secret
     * @param userDataDigest proves that a rebuilt request is the one first sent
     */
    record Request(
            String revision, @Nullable String kubernetesVersion, boolean takesCloudName, String userDataDigest) {}

    record Cause(String reason, String message) {}

    record Binding(String id, String providerId, String nodeName, Instant launchedAt) {}

    /** Empty when the annotation is absent or damaged, or was copied from another Machine. */
    static Optional<LaunchRecord> readable(Machine machine) {
        return parse(machine)
                .filter(launch -> Key.of(machine).equals(launch.identity().machine()));
    }

    /** @throws InvalidInputException when there is a record, but not one that this operator may act on */
    static Optional<LaunchRecord> ownedBy(Machine machine, Clouds clouds) {
        if (Names.annotation(machine, Names.LAUNCH) == null) {
            return Optional.empty();
        }

        LaunchRecord launch = parse(machine)
                .orElseThrow(() -> new InvalidInputException(
                        FIELD, "is damaged; remove it, and Slipway finds the instance by its tags"));
        if (!Key.of(machine).equals(launch.identity().machine())) {
            if (machine.isMarkedForDeletion()) {
                return Optional.empty();
            }
            throw copiedFrom(launch.identity().machine());
        }
        if (!clouds.installation().equals(launch.identity().installation())) {
            throw new InvalidInputException(
                    FIELD,
                    "belongs to the installation " + launch.identity().installation()
                            + "; run the operator with that --installation");
        }
        if (clouds.provider(launch.connection().cloud()).isEmpty()) {
            throw new InvalidInputException(
                    FIELD, "names the cloud " + launch.connection().cloud() + "; run a release that has its provider");
        }
        return Optional.of(launch);
    }

    static InvalidInputException copiedFrom(Key original) {
        return new InvalidInputException(
                FIELD, "was copied from the Machine " + original + "; remove it, and spec.providerID");
    }

    private static Optional<LaunchRecord> parse(Machine machine) {
        return Optional.ofNullable(Names.annotation(machine, Names.LAUNCH))
                .flatMap(text -> PARSED.get(text).or(() -> {
                    Optional<LaunchRecord> read =
                            Json.read(text, LaunchRecord.class).filter(LaunchRecord::isWhole);
                    read.ifPresent(launch -> PARSED.put(text, launch));
                    return read;
                }));
    }

    /** Anybody who can edit the Machine can edit this, and one bad record must not break the index of all. */
    private boolean isWhole() {
        return Stream.of(identity, connection, account, placement, tags).allMatch(Objects::nonNull)
                && Stream.of(identity.launchId(), identity.machine(), connection.cloud(), connection.region())
                        .allMatch(Objects::nonNull)
                && connection.suits(requireNonNullElse(identity.machine().namespace(), ""))
                && (handoff == null || (handoff.state() != null && request != null))
                && (instance == null
                        ? request != null
                        : Stream.of(instance.id(), instance.providerId(), instance.nodeName(), instance.launchedAt())
                                .allMatch(Objects::nonNull));
    }

    LaunchId launchId() {
        return LaunchId.parse(identity.launchId());
    }

    String tokenId() {
        return JoinTokens.id(identity.launchId());
    }

    Key handoffName() {
        return Handoffs.name(identity.machine(), identity.launchId());
    }

    boolean hasOpenHandoff() {
        return handoff != null && !handoff.closed();
    }

    LaunchRecord with(HandoffRecord progress) {
        return new LaunchRecord(
                identity, connection, account, placement, tags, request, refusal, retryAt, instance, failure, progress);
    }

    LaunchRecord through(Connection other) {
        return new LaunchRecord(
                identity, other, account, placement, tags, request, refusal, retryAt, instance, failure, handoff);
    }

    boolean isRefused() {
        return retryAt != null;
    }

    LaunchRecord refused(Cause cause, Instant nextAttemptAt) {
        return new LaunchRecord(
                identity, connection, account, placement, tags, request, cause, nextAttemptAt, null, null, null);
    }

    LaunchRecord bound(Instance found, String nodeName, Instant launchedAt) {
        Binding binding =
                new Binding(found.id(), found.providerId(), nodeName, launchedAt.truncatedTo(ChronoUnit.SECONDS));
        Identity tagged = requireNonNullElse(found.identity(), identity);
        Placement actual = tagged.equals(identity) ? placement : found.placement();
        return new LaunchRecord(tagged, connection, account, actual, tags, request, null, null, binding, null, handoff);
    }

    LaunchRecord failed(Cause cause) {
        return new LaunchRecord(
                identity,
                connection,
                account,
                placement,
                tags,
                request,
                null,
                null,
                instance,
                cause,
                hasOpenHandoff() ? null : handoff);
    }

    LaunchRecord retagged(Map<String, String> newTags) {
        return new LaunchRecord(
                identity,
                connection,
                account,
                placement,
                newTags,
                request,
                refusal,
                retryAt,
                instance,
                failure,
                handoff);
    }
}
