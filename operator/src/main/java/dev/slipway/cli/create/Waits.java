package dev.slipway.cli.create;

import dev.slipway.api.Condition;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.local.Progress;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.Json;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.runtime.ConditionsPatch;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Waits on a new cluster, whose API may not answer at times. A stall that lasts ends the wait, with its cause. */
public record Waits(Progress progress, InstantSource clock) {
    /** A stall that the last run left takes a few seconds to clear after its cause has been corrected. */
    static final Duration STALL_LASTS = Duration.ofSeconds(25);

    /** Longer than a machine may take to join, after which its own status says more. */
    private static final Duration LIMIT = Duration.ofMinutes(65);

    private static final Duration SILENCE_LASTS = Duration.ofMinutes(3);
    private static final Duration SHOWN_AFTER = Duration.ofSeconds(4);

    /**
     * @param shown the objects whose progress to print
     * @param obstacle what is still missing, or null when nothing is. An empty message is not printed
     */
    public record Observation(
            List<? extends HasMetadata> shown, @Nullable ReadyState obstacle) {
        public static final Observation DONE = new Observation(List.of(), null);

        public static Observation waitingFor(Optional<String> obstacle) {
            return new Observation(
                    List.of(),
                    obstacle.map(text -> ReadyState.waiting("", text)).orElse(null));
        }

        static Observation waiting(List<? extends HasMetadata> shown) {
            return new Observation(shown, ReadyState.waiting("", ""));
        }

        /** Waits until all the {@code awaited} are Ready, and stalls while one of them or of the {@code shown} does. */
        public static Observation of(List<? extends HasMetadata> shown, List<? extends HasMetadata> awaited) {
            if (awaited.stream().allMatch(object -> is(object, Condition.READY))) {
                return new Observation(shown, null);
            }
            String stalls = shown.stream()
                    .filter(object -> is(object, Condition.STALLED) && !showsOwnHold(object))
                    .map(object -> object.getKind() + " " + Names.of(object) + ": "
                            + ReadyState.of(ConditionsPatch.conditionsOf(object))
                                    .orElseThrow()
                                    .message())
                    .collect(Collectors.joining("\n  "));
            return stalls.isEmpty() ? waiting(shown) : new Observation(shown, stalled(stalls));
        }

        boolean isStalled() {
            return obstacle != null && obstacle.state() == ReadyState.State.STALLED;
        }

        public static ReadyState stalled(String cause) {
            return new ReadyState(ReadyState.State.STALLED, "", cause, List.of());
        }

        private static boolean is(HasMetadata object, String condition) {
            return Condition.isTrue(ConditionsPatch.conditionsOf(object), condition)
                    && Json.tree(object).at("/status/observedGeneration").asLong()
                            == object.getMetadata().getGeneration();
        }
    }

    /** Repeats something that is safe to repeat, until the API server has answered all of it. */
    public void retry(String what, Runnable work) {
        until(what, () -> {
            work.run();
            return Observation.DONE;
        });
    }

    /** @throws CommandException after a stall, a refusal or a long silence of the API server's */
    public void until(String what, Supplier<Observation> observer) {
        progress.await(what, LIMIT, List::of, new Wait(what, observer)::isOver);
    }

    /** The operator marks what it holds as Stalled, and that stays until it has reconciled the object. */
    private static boolean showsOwnHold(HasMetadata object) {
        String message = ReadyState.of(ConditionsPatch.conditionsOf(object))
                .map(ReadyState::message)
                .orElse("");
        return Stream.of(Handover.Purpose.values()).anyMatch(purpose -> message.contains(purpose.message));
    }

    private final class Wait {
        private final String what;
        private final Supplier<Observation> observer;
        private final Map<List<String>, Instant> firstSeen = new HashMap<>();
        private Instant answeredAt = clock.instant();
        private @Nullable Instant stalledAt;
        private Instant lastStalledAt = Instant.EPOCH;
        private String printed = "";

        Wait(String what, Supplier<Observation> observer) {
            this.what = what;
            this.observer = observer;
        }

        boolean isOver() {
            Observation seen = observe();
            progress.show(seen.shown().stream().filter(this::isWorthShowing).toList());
            ReadyState obstacle = seen.obstacle();
            if (obstacle == null) {
                return true;
            }
            if (seen.shown().isEmpty() && !obstacle.message().equals(printed)) {
                printed = obstacle.message();
                progress.step("  " + printed);
            }
            if (seen.isStalled() && hasLasted()) {
                throw gaveUp(obstacle.message());
            }
            return false;
        }

        /** A machine that boots passes through errors, such as a refused connection, which would only alarm. */
        private boolean isWorthShowing(HasMetadata object) {
            ReadyState own = ReadyState.of(ConditionsPatch.conditionsOf(object)).orElse(null);
            Instant now = clock.instant();
            return own != null
                    && !showsOwnHold(object)
                    && (own.state() != ReadyState.State.RECONCILING
                            || now.isAfter(firstSeen
                                    .computeIfAbsent(List.of(Names.of(object), own.message()), unused -> now)
                                    .plus(SHOWN_AFTER)));
        }

        /** A pod that crashes runs for a while between its stalls, so a short gap does not end one. */
        private boolean hasLasted() {
            Instant now = clock.instant();
            if (stalledAt == null || now.isAfter(lastStalledAt.plus(STALL_LASTS))) {
                stalledAt = now;
            }
            lastStalledAt = now;
            return now.isAfter(stalledAt.plus(STALL_LASTS));
        }

        private Observation observe() {
            String failure;
            try {
                Observation seen = observer.get();
                answeredAt = clock.instant();
                return seen;
            } catch (KubernetesClientException e) {
                failure = ApiErrors.describe(e);
                if (e.getCode() == 400 || e.getCode() == 422) {
                    throw gaveUp(failure);
                }
                if (e.getCode() == 401 || e.getCode() == 403 || e.getCode() == 404) {
                    return new Observation(List.of(), Observation.stalled(failure));
                }
            } catch (StaleException e) {
                failure = String.valueOf(e.getMessage());
            }
            if (clock.instant().isAfter(answeredAt.plus(SILENCE_LASTS))) {
                throw gaveUp(failure);
            }
            return Observation.waitingFor(Optional.of("trying again, because " + failure));
        }

        private CommandException gaveUp(String cause) {
            return new CommandException("gave up waiting for " + what + ":\n  " + cause);
        }
    }
}
