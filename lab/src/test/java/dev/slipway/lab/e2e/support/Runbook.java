package dev.slipway.lab.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs the {@code sh} blocks of a page of the manual, with kubectl and slipway pointed at the lab. */
public final class Runbook {
    private static final Pattern BLOCK = Pattern.compile("^```sh\n(.*?)^```", Pattern.DOTALL | Pattern.MULTILINE);

    private final String page;
    private final String prelude;

    /** @param variables in place of those that the page has its reader set */
    public Runbook(String name, Path directory, Map<String, String> variables) {
        page = RunningLab.read(RunningLab.ROOT.resolve("docs").resolve(name));
        variables.keySet().forEach(variable -> assertThat(page).contains("\n" + variable + "="));
        prelude = """
                set -euo pipefail
                cd '%s'
                kubectl() { '%s' kubectl "$@"; }
                slipway() { '%2$s' slipway "$@"; }
                """.formatted(directory, RunningLab.ROOT.resolve("dev"))
                + variables.entrySet().stream().map(variable -> variable + "\n").collect(Collectors.joining());
    }

    /** Runs a section's blocks in one shell, and gives all that they print. */
    public String follow(String heading) {
        assertThat(page).contains("\n## " + heading + "\n");
        String section = page.split("\n## " + heading + "\n", -1)[1].split("\n## ", -1)[0];
        String commands =
                BLOCK.matcher(section).results().map(block -> block.group(1)).collect(Collectors.joining());
        assertThat(commands).isNotBlank();
        return run(commands);
    }

    public String run(String commands) {
        return Dev.program(List.of("bash", "-c", prelude + commands), Duration.ofMinutes(10));
    }
}
