package dev.slipway.lab.fault;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** The call or instance that a fault may strike. */
public record Subject(
        @Nullable String action,
        Collection<String> machines,
        @Nullable String zone,
        @Nullable String type,
        boolean spot) {

    public static Subject call(String action, Collection<String> machines) {
        return new Subject(action, machines, null, null, false);
    }
}
