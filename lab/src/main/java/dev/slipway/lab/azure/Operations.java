package dev.slipway.lab.azure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.http.Reply;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The asynchronous operations that replies point to. */
final class Operations {
    private final Map<String, Supplier<ObjectNode>> byId = new HashMap<>();

    Reply started(Reply reply, ArmCall call, BooleanSupplier done, Supplier<Optional<ArmError>> failure) {
        String id = UUID.randomUUID().toString();
        byId.put(id, () -> {
            ObjectNode status =
                    Documents.object().put("name", id).put("status", done.getAsBoolean() ? "Succeeded" : "InProgress");
            failure.get().ifPresent(error -> status.put("status", "Failed").set("error", error.json()));
            return status;
        });
        return reply.with("Retry-After", "1")
                .with(
                        "Azure-AsyncOperation",
                        "%s%s/providers/Microsoft.Compute/locations/%s/operations/%s?api-version=%s"
                                .formatted(call.origin(), Subscription.PATH, Size.ZONAL_LOCATION, id, Routes.COMPUTE));
    }

    Reply accepted(ArmCall call, BooleanSupplier done) {
        return started(Documents.empty(202), call, done, Optional::empty);
    }

    Reply get(ArmCall call) {
        return Documents.reply(
                200,
                Optional.ofNullable(byId.get(Documents.name(call.path())))
                        .orElseThrow(() -> ArmError.notFound(call.path()))
                        .get());
    }
}
