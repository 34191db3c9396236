package dev.slipway.cli.move;

import dev.slipway.api.Key;
import dev.slipway.cli.CommandException;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.client.ApiConfigObjects;
import dev.slipway.kube.hold.Hold;
import dev.slipway.kube.hold.HoldLease;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A command's side of the hold on one namespace of one cluster. */
public final class Holds {
    /** This is longer than the leader's Lease lasts. A leader that cannot renew it has ended itself by then. */
    static final Duration LEADERLESS_AFTER = Duration.ofSeconds(20);

    private final ConfigObjects objects;
    private final String namespace;

    public Holds(KubernetesClient client, String namespace) {
        this.objects = new ApiConfigObjects(client);
        this.namespace = namespace;
    }

    /** Returns the Lease of each namespace that an operator has watched or a command has held. */
    public static List<HoldLease> inEveryNamespace(KubernetesClient client) {
        return client.leases().inAnyNamespace().withField("metadata.name", HoldLease.NAME).list().getItems().stream()
                .map(HoldLease::new)
                .toList();
    }

    public Optional<HoldLease> read() {
        return objects.get(Lease.class, HoldLease.key(namespace)).map(HoldLease::new);
    }

    public Optional<Hold> current() {
        return read().flatMap(HoldLease::hold);
    }

    /**
     * Places a hold, even where no operator has run yet. One with the same purpose and peer is replaced, so that a command
     * that is run again gets an acknowledgement of its own.
     *
     * @param message what the hold is for and how to end it, such as "slipway destroy has begun; run it again"
     * @param mayReplace which other holds may be taken over
     * @throws CommandException if any other hold is there
     */
    public Hold place(String purpose, @Nullable String peer, String message, Predicate<Hold> mayReplace) {
        Hold hold = newHold(purpose, peer, message);
        write(
                hold,
                present -> present.filter(other -> !(other.isFor(purpose) && Objects.equals(peer, other.peer()))
                                && !mayReplace.test(other))
                        .isEmpty());
        return hold;
    }

    static Hold newHold(String purpose, @Nullable String peer, String message) {
        return new Hold(
                UUID.randomUUID().toString(),
                purpose,
                peer,
                message,
                Instant.now().truncatedTo(ChronoUnit.SECONDS));
    }

    /**
     * Puts another hold, or none, in the place of the one seen, or of none, with no moment in between.
     *
     * @throws CommandException if that has changed
     */
    public void replace(@Nullable Hold seen, @Nullable Hold next) {
        write(next, Optional.ofNullable(seen)::equals);
    }

    /** Ends the hold, unless it has ended or another has taken its place. */
    public void release(Hold own) {
        if (current().filter(own::equals).isPresent()) {
            replace(own, null);
        }
    }

    /**
     * Whether a running operator has stopped for this hold.
     *
     * @throws CommandException if the hold is no longer there
     */
    public boolean isAcknowledged(Hold hold) {
        return requireInPlace(hold).acknowledges(hold);
    }

    /** Returns false if no operator has acknowledged the hold in that time. */
    public boolean awaitAcknowledged(Hold hold, Duration limit) {
        return Polling.until(limit, () -> isAcknowledged(hold));
    }

    /**
     * Like {@link #awaitAcknowledged}, but an operator that has no leader counts as stopped too, since the next leader reads
     * the hold before it acts.
     */
    public boolean awaitStopped(Hold hold, Duration limit) {
        var leader = new Object() {
            Optional<String> version = Optional.empty();
            long since = System.nanoTime();
        };
        return Polling.until(limit, () -> {
            HoldLease lease = requireInPlace(hold);
            Optional<String> version = leaderVersion(lease);
            if (version.isEmpty() || !version.equals(leader.version)) {
                leader.version = version;
                leader.since = System.nanoTime();
            }
            return lease.acknowledges(hold) || System.nanoTime() - leader.since > LEADERLESS_AFTER.toNanos();
        });
    }

    /** Changes every few seconds while the operator has a leader. It is empty if the operator elects none. */
    Optional<String> leaderVersion(HoldLease lease) {
        Optional<Key> name = lease.operator().map(HoldLease.Operator::leaderLease);
        return name.map(key -> objects.get(Lease.class, key)
                .map(found -> found.getMetadata().getResourceVersion())
                .orElse(""));
    }

    HoldLease requireInPlace(Hold hold) {
        return read().filter(lease -> lease.hold().equals(Optional.of(hold))).orElseThrow(() -> lost(namespace));
    }

    private void write(@Nullable Hold next, Predicate<Optional<Hold>> expected) {
        for (int attempt = 1; ; attempt++) {
            try {
                Optional<HoldLease> lease = read();
                Optional<Hold> present = lease.flatMap(HoldLease::hold);
                if (!expected.test(present)) {
                    throw present.map(other -> new CommandException(
                                    "the namespace " + namespace + " is held for something else: " + other.message()))
                            .orElseGet(() -> lost(namespace));
                }
                String text = next == null ? null : Json.write(next);
                if (lease.isPresent()) {
                    objects.patch(lease.get().lease(), new MergePatch().annotation(HoldLease.HOLD, text));
                } else {
                    objects.create(HoldLease.create(namespace, next));
                }
                return;
            } catch (StaleException e) {
                if (attempt == 5) {
                    throw new CommandException(
                            "the Lease " + HoldLease.key(namespace) + " cannot be written: " + e.getMessage());
                }
            }
        }
    }

    static CommandException lost(String namespace) {
        return new CommandException("something else has ended or replaced the hold on the namespace " + namespace
                + "; see that no other slipway command is running, and run this one again");
    }
}
