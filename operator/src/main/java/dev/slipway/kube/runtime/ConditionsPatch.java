package dev.slipway.kube.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Condition;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Risk;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sets the Ready state of an object of any kind, when its own controller cannot. Its risk conditions stay as they are. */
public final class ConditionsPatch {
    private ConditionsPatch() {}

    private record Status(
            @Nullable Long observedGeneration, @Nullable List<Condition> conditions) {}

    public static List<Condition> conditionsOf(HasMetadata object) {
        return requireNonNullElse(statusOf(object).conditions(), List.of());
    }

    /** Returns a merge patch for the status, or empty if the status would not change. */
    public static Optional<String> of(HasMetadata object, ReadyState readyState, Instant now) {
        List<Condition> before = conditionsOf(object);
        long generation = object.getMetadata().getGeneration();
        Status after =
                new Status(generation, readyState.withRisks(Risk.of(before)).toConditions(before, generation, now));
        return after.equals(statusOf(object)) ? Optional.empty() : Optional.of(Json.write(Map.of("status", after)));
    }

    private static Status statusOf(HasMetadata object) {
        return Json.read(Json.tree(object).path("status").toString(), Status.class)
                .orElse(new Status(null, null));
    }
}
