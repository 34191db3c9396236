package dev.slipway.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.MachineStatus;
import dev.slipway.bootstrap.BootLog;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.cloud.Instance;
import dev.slipway.node.DrainPlanner;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What this process remembers of one Machine. Losing it costs time or a repeated call, never safety. */
final class Memory {
    private final InstantSource clock;
    private final Map<String, BackgroundCall<Boolean>> terminations = new HashMap<>(0);
    final String uid;
    private @Nullable Attempt attempt;
    private @Nullable Stopping stopping;
    private @Nullable BackgroundCall<Boolean> keeping;
    private @Nullable BackgroundCall<Map<String, String>> retag;
    final BackgroundCall<DrainPlanner.Pass> evictions;
    private @Nullable BackgroundCall<BootLog> console;

    /** Since when the status has been behind. */
    @Nullable
    Instant unreportedSince;

    MachineStatus.@Nullable NodeRef nodeRef;

    DrainPlanner.@Nullable Failure failedPatch;
    DrainPlanner.@Nullable Failure failedStatusPatch;

    /** When the first of an unbroken series of reads showed only parts of the instance. */
    @Nullable
    Instant incompleteSince;

    /** Since when this process has been free to let the machine in: it has run, and the Machine was not paused. */
    Instant attendedSince;

    private boolean paused;

    static final class Attempt {
        final String launchId;
        final BackgroundCall<Instance> call;
        /** The latest time at which a launch may have taken effect without our hearing of it. */
        volatile @Nullable Instant inDoubtAt;

        /** When this process first saw the attempt, if it did not record it itself. */
        @Nullable
        Instant inheritedAt;

        final AtomicInteger unanswered = new AtomicInteger();

        /** While a send has yet to make the token, revoking it would prove nothing. */
        volatile boolean tokenPending;

        volatile boolean tokenRevoked;
        int sendsWhileDeleting;

        Instant tokensRenewedAt = Instant.EPOCH;

        /** Spares the first send a second rendering. It is soft, since thousands of launches can be queued. */
        private volatile @Nullable SoftReference<Launcher.Prepared> prepared;

        void keep(Launcher.Prepared fresh) {
            prepared = new SoftReference<>(fresh);
        }

        Optional<Launcher.Prepared> takePrepared() {
            Optional<Launcher.Prepared> kept = Optional.ofNullable(prepared).map(SoftReference::get);
            prepared = null;
            return kept;
        }

        boolean mayStillMakeToken() {
            return tokenPending && call.state().running();
        }

        private Attempt(String launchId, InstantSource clock) {
            this.launchId = launchId;
            this.call = new BackgroundCall<>(clock);
        }
    }

    record Stopping(Instant askedAt, BackgroundCall<Boolean> call) {}

    Memory(String uid, InstantSource clock) {
        this.uid = uid;
        this.evictions = new BackgroundCall<>(clock);
        this.clock = clock;
        this.attendedSince = clock.instant();
    }

    void notePause(boolean pausedNow) {
        if (paused && !pausedNow) {
            attendedSince = clock.instant();
        }
        paused = pausedNow;
    }

    /** An attempt that this process did not record may already have been sent by another. */
    Attempt attempt(LaunchRecord launch) {
        if (attempt == null || !attempt.launchId.equals(launch.identity().launchId())) {
            Attempt inherited = recorded(launch);
            inherited.inheritedAt = clock.instant();
            inherited.inDoubtAt = inherited.inheritedAt;
        }
        return requireNonNull(attempt);
    }

    Attempt recorded(LaunchRecord launch) {
        attempt = new Attempt(launch.identity().launchId(), clock);
        return attempt;
    }

    Stopping stopping() {
        if (stopping == null) {
            stopping = new Stopping(clock.instant(), new BackgroundCall<>(clock));
        }
        return stopping;
    }

    void forgetStopping() {
        stopping = null;
    }

    BackgroundCall<Boolean> termination(String instanceId) {
        return terminations.computeIfAbsent(instanceId, unused -> new BackgroundCall<>(clock));
    }

    Map<String, BackgroundCall.State<Boolean>> terminations() {
        return terminations.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().state()));
    }

    BackgroundCall<Boolean> keeping() {
        if (keeping == null) {
            keeping = new BackgroundCall<>(clock);
        }
        return keeping;
    }

    BackgroundCall<Map<String, String>> retag() {
        if (retag == null) {
            retag = new BackgroundCall<>(clock);
        }
        return retag;
    }

    BackgroundCall.State<Map<String, String>> retagState() {
        return retag == null ? BackgroundCall.State.idle() : retag.state();
    }

    BackgroundCall<BootLog> console() {
        if (console == null) {
            console = new BackgroundCall<>(clock);
        }
        return console;
    }

    void forgetRetag() {
        retag = null;
    }
}
