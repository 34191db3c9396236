package dev.slipway.machine.direct;

import static com.google.common.collect.Comparators.max;
import static com.google.common.collect.Comparators.min;

import dev.slipway.api.ExceptionMessages;
import dev.slipway.bootstrap.console.HandoffReport;
import dev.slipway.cloud.CloudException;
import dev.slipway.handoff.Handoffs;
import dev.slipway.kube.async.BackgroundCall;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What this process has learnt of one direct handoff. Losing it costs time, never safety. */
final class DirectHandoff {
    private static final Duration BETWEEN_CONNECTIONS = Duration.ofSeconds(1);
    private static final Duration SHORTEST_CONSOLE_PAUSE = Duration.ofSeconds(2);
    private static final Duration LONGEST_CONSOLE_PAUSE = Duration.ofSeconds(15);

    /** Until these have passed, a failed connection is not worth a message. */
    private static final Duration ORDINARY_WAIT = Duration.ofSeconds(30);

    private static final Duration ORDINARY_DOWNLOADS = Duration.ofMinutes(3);

    final BackgroundCall<HandoffReport> console;
    final BackgroundCall<String> claim;
    final BackgroundCall<Boolean> delivery;
    private final Instant since;
    private volatile Instant connectingSince;

    DirectHandoff(InstantSource clock) {
        console = new BackgroundCall<>(clock);
        claim = new BackgroundCall<>(clock);
        delivery = new BackgroundCall<>(clock);
        since = clock.instant();
        connectingSince = since;
    }

    /** A console with two keys has been written to by someone else, so neither is trusted. */
    Optional<String> shownKey() {
        return shownKeys().size() == 1 ? shownKeys().stream().findFirst() : Optional.empty();
    }

    boolean isReceived() {
        HandoffReport report = console.state().result();
        return delivery.state().result() != null || (report != null && report.received());
    }

    /** The pause grows with the wait, because Azure allows a machine 36 reads at first and then 12 a minute. */
    boolean mayReadConsole(Instant now) {
        Duration pause = min(
                LONGEST_CONSOLE_PAUSE,
                max(SHORTEST_CONSOLE_PAUSE, Duration.between(since, now).dividedBy(10)));
        return console.state().isDue(now, pause);
    }

    /** There is no backoff, since the machine's port opens at any moment and nobody limits these calls. */
    <T> void connectIfDue(BackgroundCall<T> call, Instant now, Consumer<BackgroundCall<T>> start) {
        BackgroundCall.State<T> state = call.state();
        Instant last = state.finishedAt();
        if (state.needsToRun() && (last == null || !now.isBefore(last.plus(BETWEEN_CONNECTIONS)))) {
            connectingSince = last == null ? now : connectingSince;
            start.accept(call);
        }
    }

    Handoffs.Written written() {
        return new Handoffs.Written(claim.state().result(), isReceived(), obstacle());
    }

    private @Nullable String obstacle() {
        boolean delivering = delivery.state().finishedAt() != null;
        BackgroundCall.State<?> connection = delivering ? delivery.state() : claim.state();
        if (connection.finishedAt() == null) {
            return consoleObstacle();
        }
        RuntimeException error = connection.error();
        Duration patience = error instanceof ListenerClient.NotListeningException ? ORDINARY_DOWNLOADS : ORDINARY_WAIT;
        if (error == null || !connection.finishedAt().isAfter(connectingSince.plus(patience))) {
            return null;
        }
        // Once the machine has its files, it is etcd that answers on the port.
        return (delivering ? "if it has its files already, its console or its Node will show that; otherwise " : "")
                + ExceptionMessages.describe(error);
    }

    private @Nullable String consoleObstacle() {
        RuntimeException error = console.state().error();
        if (error != null && !CloudException.is(error, CloudException.Kind.NOT_FOUND)) {
            return "its key must be read from its console, which failed: " + ExceptionMessages.describe(error)
                    + (CloudException.is(error, CloudException.Kind.CREDENTIALS)
                            ? ". Give this computer's credentials the permission to read consoles"
                            : "");
        }
        if (shownKeys().size() > 1) {
            return "its console shows more than one key, so none is trusted";
        }
        return console.state().finishedAt() != null && shownKeys().isEmpty()
                ? "its console does not show its key yet"
                : null;
    }

    private Set<String> shownKeys() {
        HandoffReport report = console.state().result();
        return report == null ? Set.of() : report.keys();
    }
}
