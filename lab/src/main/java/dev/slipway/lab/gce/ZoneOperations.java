package dev.slipway.lab.gce;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Every change is an operation. None is done in the reply that begins it, and that reply never shows a late failure. */
final class ZoneOperations {
    /** Google gives no figure for how long a request ID is honoured, so the lab's is short. */
    private static final Duration REQUEST_IDS_LAST = Duration.ofMinutes(10);

    private static final Duration KEPT_FOR = Duration.ofHours(1);

    private final InstantSource clock;
    private final Map<String, Operation> byPath = new ConcurrentHashMap<>();
    private final Map<String, Operation> byRequestId = new ConcurrentHashMap<>();

    /** How a change is getting on. */
    record Progress(BooleanSupplier isDone, Supplier<Optional<GceError>> failure) {
        static final Progress DONE = until(() -> true);

        static Progress until(BooleanSupplier isDone) {
            return new Progress(isDone, Optional::empty);
        }

        static Progress failed(GceError error) {
            return new Progress(() -> true, () -> Optional.of(error));
        }
    }

    private record Operation(ObjectNode begun, Instant at, Progress progress) {
        ObjectNode now() {
            ObjectNode now = begun.deepCopy();
            if (progress.isDone().getAsBoolean()) {
                progress.failure().get().ifPresent(error -> error.writeTo(now));
                now.put("status", "DONE").put("progress", 100);
            }
            return now;
        }
    }

    ZoneOperations(InstantSource clock) {
        this.clock = clock;
    }

    /** A request ID that has been seen gets the earlier operation, and the change is not made again. */
    synchronized ObjectNode begin(GceRequest request, Function<GceRequest, Progress> change) {
        Optional<String> id = request.parameter("requestId");
        if (id.filter(text ->
                        !text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}") || text.matches("[0-]+"))
                .isPresent()) {
            throw GceError.invalid("requestId", id.get(), "Must be a valid UUID that is not zero.");
        }
        Optional<String> key = id.map(text -> request.zonePath() + "/" + text);
        Optional<Operation> earlier =
                key.map(byRequestId::get).filter(operation -> isWithin(operation, REQUEST_IDS_LAST));
        if (earlier.isPresent()) {
            return earlier.get().now();
        }
        String path = request.zonePath() + "/operations/operation-" + UUID.randomUUID();
        ObjectNode begun = Documents.resource("operation", path)
                .put("zone", Documents.LINKS + request.zonePath())
                .put(
                        "operationType",
                        request.action().substring(request.action().indexOf('.') + 1))
                .put(
                        "targetLink",
                        Documents.LINKS
                                + request.path()
                                + request.body().path("name").asText())
                .put("insertTime", Documents.time(clock.instant()))
                .put("status", "RUNNING")
                .put("progress", 0);
        id.ifPresent(text -> begun.put("clientOperationId", text));
        var operation = new Operation(begun, clock.instant(), change.apply(request));
        byPath.put(path, operation);
        key.ifPresent(text -> byRequestId.put(text, operation));
        return begun;
    }

    /** Also serves {@code wait}, which may return before the operation is done. */
    ObjectNode get(GceRequest request) {
        String path = request.zonePath() + "/operations/" + request.name();
        return Optional.ofNullable(byPath.get(path))
                .filter(operation -> isWithin(operation, KEPT_FOR))
                .orElseThrow(() -> GceError.notFound(path))
                .now();
    }

    /** The name of the resource that it changes. */
    Optional<String> targetOf(GceRequest request) {
        return Optional.ofNullable(byPath.get(request.zonePath() + "/operations/" + request.name()))
                .map(operation ->
                        Documents.last(operation.begun().path("targetLink").asText()));
    }

    private boolean isWithin(Operation operation, Duration age) {
        return clock.instant().isBefore(operation.at().plus(age));
    }
}
