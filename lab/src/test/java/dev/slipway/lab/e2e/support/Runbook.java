package dev.slipway.lab.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the commands on a page of the manual, with kubectl and slipway pointed at the lab. */
public final class Runbook {
    private static final Pattern BLOCK =
            Pattern.compile("^```(sh|console)\n(.*?)^```", Pattern.DOTALL | Pattern.MULTILINE);
    private static final Pattern PROMPTED = Pattern.compile("^\\$ ((?:.*\\\\\n)*.*\n)", Pattern.MULTILINE);

    private final String page;
    private final String prelude;

    /** @param variables values that replace the examples in the page's own assignments */
    public Runbook(String name, Path directory, Map<String, String> variables) {
        String text = RunningLab.read(RunningLab.ROOT.resolve("docs").resolve(name));
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            assertThat(text).contains("\n" + variable.getKey() + "=");
            text = text.replaceAll("(?m)^" + variable.getKey() + "=.*", Matcher.quoteReplacement(variable.toString()));
        }
        page = text;
        prelude = """
                set -euo pipefail
                cd '%s'
                kubectl() { '%s' kubectl "$@"; }
                slipway() { '%2$s' slipway "$@"; }
                """.formatted(directory, RunningLab.ROOT.resolve("dev"));
    }

    public Runbook(String name, Path directory) {
        this(name, directory, Map.of());
    }

    private Runbook(String page, String prelude) {
        this.page = page;
        this.prelude = prelude;
    }

    /** The same page, in a shell that has run this first. */
    public Runbook after(String commands) {
        return new Runbook(page, prelude + commands + "\n");
    }

    /**
     * Runs the {@code sh} and {@code console} blocks between a heading and the next in one shell, and gives all that
     * they print. Commands that belong on another host are in {@code shell} blocks, which never run.
     *
     * @param skippedSteps the headings of the steps that the page tells a reader in this situation to skip
     */
    public String follow(String heading, String... skippedSteps) {
        return run(commands(heading, skippedSteps));
    }

    /** What {@link #follow} runs, for a shell elsewhere. */
    public String commands(String heading, String... skippedSteps) {
        String steps = section(heading);
        for (String step : skippedSteps) {
            assertThat(steps).contains("\n### " + step + "\n");
            steps = steps.replaceFirst("(?s)\n### " + Pattern.quote(step) + "\n.*?(?=\n### |\\z)", "");
        }
        String commands = BLOCK.matcher(steps)
                .results()
                .flatMap(block -> block.group(1).equals("sh")
                        ? Stream.of(block.group(2))
                        : PROMPTED.matcher(block.group(2)).results().map(command -> command.group(1)))
                .collect(Collectors.joining());
        assertThat(commands).isNotBlank();
        return commands;
    }

    public String section(String heading) {
        String[] parts = page.split("(?m)^##? " + Pattern.quote(heading) + "\n", -1);
        assertThat(parts).as("the heading %s occurs once", heading).hasSize(2);
        return parts[1].split("\n## ", -1)[0];
    }

    /** The YAML block that opens with this file's name in a comment. */
    public String file(String name) {
        return Pattern.compile("```yaml\n# " + Pattern.quote(name) + "\n(.*?)```", Pattern.DOTALL)
                .matcher(page)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    public String run(String commands) {
        return Dev.program(List.of("bash", "-c", prelude + commands), Duration.ofMinutes(10));
    }
}
