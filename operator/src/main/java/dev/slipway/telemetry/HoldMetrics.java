package dev.slipway.telemetry;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** Exports one series for each namespace that is held. */
public final class HoldMetrics extends ObjectGauges<HoldMetrics.Held> {
    public record Held(String namespace, String purpose, Instant since) {}

    public HoldMetrics(MeterRegistry meters, Supplier<List<Held>> holds) {
        super(
                meters,
                "slipway.hold.",
                holds,
                held -> Tags.of("namespace", held.namespace(), "purpose", held.purpose()));
        add(
                "start.timestamp.seconds",
                "When the hold began, for as long as it keeps the operator from acting in the namespace",
                held -> held.since().getEpochSecond());
    }
}
