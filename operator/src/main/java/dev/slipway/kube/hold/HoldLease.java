package dev.slipway.kube.hold;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Lease in each watched namespace through which the commands and the operator talk. */
public record HoldLease(Lease lease) {
    public static final String NAME = "slipway-hold";

    /** A command writes this: a {@link Hold}, as JSON. */
    public static final String HOLD = "slipway.dev/hold";

    /** The operator writes this: the ID of the hold, once nothing is in flight. */
    public static final String ACKNOWLEDGED = "slipway.dev/acknowledged";

    /** The operator writes this: an {@link Operator}, as JSON. */
    public static final String OPERATOR = "slipway.dev/operator";

    /** @param leaderLease null if the operator runs without leader election */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Operator(String installation, @Nullable Key leaderLease) {}

    public static Key key(String namespace) {
        return new Key(namespace, NAME);
    }

    public static Lease create(String namespace, @Nullable Hold hold) {
        return new LeaseBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(NAME)
                .addToLabels("app.kubernetes.io/managed-by", "slipway")
                .withAnnotations(hold == null ? Map.of() : Map.of(HOLD, Json.write(hold)))
                .endMetadata()
                .build();
    }

    public static String howToRelease(String namespace) {
        return "kubectl annotate -n " + namespace + " lease " + NAME + " " + HOLD + "-";
    }

    /** A hold that cannot be read still holds. */
    public Optional<Hold> hold() {
        return Optional.ofNullable(Names.annotation(lease, HOLD))
                .map(text -> Json.read(text, Hold.class)
                        .filter(hold -> Stream.of(hold.id(), hold.purpose(), hold.message(), hold.since())
                                .allMatch(Objects::nonNull))
                        .orElseGet(() -> new Hold(
                                "unreadable",
                                "Unreadable",
                                null,
                                "its annotation " + HOLD + " cannot be read",
                                Instant.EPOCH)));
    }

    public boolean acknowledges(Hold hold) {
        return hold.id().equals(Names.annotation(lease, ACKNOWLEDGED));
    }

    /** Returns the operator that last watched the namespace, which need not be running. */
    public Optional<Operator> operator() {
        return Optional.ofNullable(Names.annotation(lease, OPERATOR))
                .flatMap(text -> Json.read(text, Operator.class))
                .filter(operator -> operator.installation() != null);
    }

    public String namespace() {
        return lease.getMetadata().getNamespace();
    }

    /** Tells this namespace of this cluster from every other. */
    public String uid() {
        return lease.getMetadata().getUid();
    }
}
