package dev.slipway.bootstrap;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One concern's share of a machine's configuration. It is plain data, and knows no format.
 *
 * @param field the input to blame for its size and its conflicts, or {@link #BUILT_IN}
 * @param settings variables that every step can read
 * @param claims paths that its steps or programs write later, which no other fragment may use
 */
record Fragment(
        String field,
        List<NodeFile> files,
        List<Unit> units,
        List<Step> steps,
        Map<String, String> settings,
        List<String> claims) {

    static final String BUILT_IN = "Slipway";

    static final Fragment NONE = of(BUILT_IN).build();

    static Builder of(String field) {
        return new Builder(field);
    }

    List<NodeFile> filesAndUnits() {
        return Stream.concat(files.stream(), units.stream().map(Unit::file)).toList();
    }

    static final class Builder {
        private final String field;
        private final List<NodeFile> files = new ArrayList<>();
        private final List<Unit> units = new ArrayList<>();
        private final List<Step> steps = new ArrayList<>();
        private final Map<String, String> settings = new HashMap<>();
        private final List<String> claims = new ArrayList<>();

        private Builder(String field) {
            this.field = field;
        }

        Builder file(NodeFile file) {
            files.add(file);
            return this;
        }

        Builder unit(Unit unit) {
            units.add(unit);
            return this;
        }

        Builder step(Step step) {
            steps.add(step);
            return this;
        }

        Builder step(Optional<Step> step) {
            step.ifPresent(steps::add);
            return this;
        }

        Builder setting(String name, String value) {
            settings.put(name, value);
            return this;
        }

        Builder claim(String path) {
            claims.add(path);
            return this;
        }

        Fragment build() {
            return new Fragment(
                    field,
                    List.copyOf(files),
                    List.copyOf(units),
                    List.copyOf(steps),
                    Map.copyOf(settings),
                    List.copyOf(claims));
        }
    }
}
