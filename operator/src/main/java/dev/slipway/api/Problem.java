package dev.slipway.api;

import java.util.List;
import java.util.stream.Collectors;

/**
 * Something wrong with a user's input.
 *
 * @param field the path from the object's root, such as {@code spec.files[2].path}
 * @param message what is wrong, and the cure
 */
public record Problem(String field, String message) {
    public static String describe(List<Problem> problems) {
        return problems.stream().map(Problem::toString).collect(Collectors.joining("; "));
    }

    @Override
    public String toString() {
        return field + ": " + message;
    }
}
