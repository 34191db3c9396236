package dev.slipway.cli.move;

import java.util.List;

/** Why namespaces cannot be moved. What the command has done to them by then is undone. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient List<String> problems;

    Refusal(List<String> problems) {
        this.problems = problems;
    }

    List<String> problems() {
        return problems;
    }
}
