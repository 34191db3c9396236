package dev.slipway.cli.local;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Which command is under way in a {@link StateDirectory}, and how far it has got.
 *
 * @param values whatever else the command must remember
 */
public record Checkpoint(String command, String stage, Map<String, String> values) {
    public Checkpoint {
        values = Map.copyOf(requireNonNullElse(values, Map.of()));
    }

    public Checkpoint(String command, String stage) {
        this(command, stage, Map.of());
    }

    public Checkpoint at(String nextStage) {
        return new Checkpoint(command, nextStage, values);
    }

    public Checkpoint with(String name, String value) {
        Map<String, String> more = new TreeMap<>(values);
        more.put(name, value);
        return new Checkpoint(command, stage, more);
    }

    public Optional<String> value(String name) {
        return Optional.ofNullable(values.get(name));
    }
}
