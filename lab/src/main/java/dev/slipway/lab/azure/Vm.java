package dev.slipway.lab.azure;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.core.Cause;
import dev.slipway.lab.core.Cloud;
import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.Software;
import dev.slipway.lab.core.State;
import dev.slipway.lab.fault.FaultKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A VM resource. One whose allocation has failed stays, with no instance behind it, until it is deleted. */
final class Vm {
    static final Duration OPERATION_TIME = Duration.ofMillis(200);

    final String id;
    final ObjectNode request;
    private final Instant createdAt;
    private final @Nullable Instance instance;
    private final @Nullable String refusal;
    private final Map<String, String> tags;
    private Instant deletedAt = Instant.MAX;

    /** @param refusal the code that its creation fails with, when there is no instance */
    Vm(String id, ObjectNode request, Instant createdAt, @Nullable Instance instance, @Nullable String refusal) {
        this.id = id;
        this.request = request;
        this.createdAt = createdAt;
        this.instance = instance;
        this.refusal = refusal;
        this.tags = instance == null ? Documents.tags(request.path("tags")) : instance.tags();
    }

    Optional<Instance> instance() {
        return Optional.ofNullable(instance);
    }

    Map<String, String> tags() {
        return tags;
    }

    boolean isHidden() {
        return instance != null && instance.suffers(FaultKind.LAG);
    }

    private boolean failedLate() {
        return instance()
                .flatMap(Instance::cause)
                .filter(cause -> cause.kind() == Cause.Kind.LAUNCH_FAILED)
                .isPresent();
    }

    Optional<ArmError> failure(Instant now) {
        boolean failed = instance == null
                ? now.isAfter(createdAt.plus(OPERATION_TIME))
                : failedLate() && instance.state() == State.TERMINATED;
        String code = instance()
                .flatMap(Instance::cause)
                .map(Cause::code)
                .or(() -> Optional.ofNullable(refusal))
                .orElse(request.has("zones") ? "ZonalAllocationFailed" : "AllocationFailed");
        return failed
                ? Optional.of(
                        new ArmError(
                                200,
                                code,
                                "Allocation failed. We do not have sufficient capacity for the requested VM size in this zone."))
                : Optional.empty();
    }

    void delete(Cloud cloud, Instant now) {
        if (instance != null && !failedLate()) {
            cloud.requestTermination(instance);
        } else if (deletedAt.equals(Instant.MAX)) {
            deletedAt = now;
        }
    }

    boolean isGone(Instant now) {
        boolean ended = instance == null || instance.state() == State.TERMINATED;
        return ended
                && ((instance != null && !failedLate())
                        || now.minus(OPERATION_TIME).isAfter(deletedAt));
    }

    String provisioning(Instant now) {
        if (!deletedAt.equals(Instant.MAX)) {
            return "Deleting";
        }
        if (instance == null || failedLate()) {
            return failure(now).isPresent() ? "Failed" : "Creating";
        }
        boolean firstBoot = instance.history().size() <= 2;
        return switch (instance.state()) {
            case PENDING -> firstBoot ? "Creating" : "Updating";
            // Creation ends when the guest reports in.
            case RUNNING -> firstBoot && instance.launch().software() == Software.DEAD ? "Creating" : "Succeeded";
            case STOPPING -> "Updating";
            case STOPPED -> "Succeeded";
            case SHUTTING_DOWN, TERMINATED -> "Deleting";
        };
    }

    private Optional<String> power() {
        return instance().filter(unused -> !failedLate()).map(running -> {
            boolean fromInside = running.cause().equals(Optional.of(Cause.GUEST_SHUTDOWN));
            return switch (running.state()) {
                case PENDING -> "starting";
                case RUNNING, SHUTTING_DOWN, TERMINATED -> "running";
                case STOPPING -> fromInside ? "stopping" : "deallocating";
                case STOPPED -> fromInside ? "stopped" : "deallocated";
            };
        });
    }

    ObjectNode model(Instant now) {
        ObjectNode model = Documents.resource(id).setAll(request.deepCopy());
        tags.forEach(model.putObject("tags")::put);
        ObjectNode properties = model.withObjectProperty("properties")
                .put("provisioningState", provisioning(now))
                .put("timeCreated", createdAt.toString());
        properties.withObjectProperty("osProfile").remove("customData");
        return model;
    }

    /**
     * Adds the instance view.
     *
     * @param reported a fault's {@code PROVISIONING} or {@code PROVISIONING/POWER}; an empty power is left out
     */
    ObjectNode viewed(ObjectNode document, Instant now, Optional<String> reported) {
        Optional<String[]> states = reported.map(text -> text.split("/", 2));
        ArrayNode statuses = document.withObjectProperty("properties")
                .putObject("instanceView")
                .putArray("statuses");
        String code = "ProvisioningState/"
                + states.map(both -> both[0]).orElse(provisioning(now).toLowerCase(Locale.ROOT));
        ObjectNode status = statuses.addObject().put("code", code).put("level", "Info");
        failure(now)
                .filter(unused -> code.endsWith("failed"))
                .ifPresent(error -> status.put("code", code + "/" + error.code())
                        .put("level", "Error")
                        .put("message", error.getMessage()));
        states.filter(both -> both.length == 2)
                .map(both -> both[1])
                .or(this::power)
                .filter(power -> !power.isEmpty())
                .ifPresent(power ->
                        statuses.addObject().put("code", "PowerState/" + power).put("level", "Info"));
        return document;
    }
}
