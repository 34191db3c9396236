package dev.slipway.telemetry;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Exports one series for each watched namespace. */
public final class HoldMetrics extends ObjectGauges<String> {
    /** @param purpose that of the namespace's hold, if it has one */
    public HoldMetrics(MeterRegistry meters, Set<String> namespaces, Function<String, Optional<String>> purpose) {
        super(
                meters,
                "slipway.",
                () -> List.copyOf(namespaces),
                namespace -> Tags.of(
                        "namespace",
                        namespace,
                        "purpose",
                        purpose.apply(namespace).orElse("None")));
        add(
                "held",
                "1 while a hold keeps the operator from acting in the namespace",
                namespace -> purpose.apply(namespace).isPresent() ? 1 : 0);
    }
}
