package dev.slipway.bootstrap;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How far the boot script has come, read from what its {@code report} wrote to the serial console. A console is shared
 * with the kernel and the login prompt, may repeat lines, and loses its beginning, so any text gives an answer.
 *
 * @param step empty when the script is silent or has finished
 * @param failures how many runs in a row have ended at this step
 * @param lines the step's last words, or the console's when the script is silent; printable, short and redacted
 */
public record BootLog(State state, String step, int exitCode, int failures, List<String> lines) {
    private static final Pattern REPORT =
            Pattern.compile("slipway: step=([a-z0-9-]{1,63}) event=(start|output|wait|fail|end)(?: (.*))?");
    private static final Pattern EXIT = Pattern.compile("exit=(\\d{1,3})");
    private static final int KEPT_LINES = 6;
    private static final int FOREIGN_LINES = 2;

    public enum State {
        SILENT,
        RUNNING,
        /** It stays so while the script retries, until that step succeeds. */
        FAILED,
        FINISHED
    }

    public static BootLog parse(String console) {
        List<String> lines = ConsoleText.lines(console);
        Reader reader = new Reader();
        for (String line : lines) {
            Matcher report = REPORT.matcher(line);
            if (report.find()) {
                reader.hear(report.group(1), report.group(2), requireNonNullElse(report.group(3), ""));
            }
        }
        return reader.log.state() == State.SILENT
                ? new BootLog(State.SILENT, "", 0, 0, ConsoleText.quote(lines, FOREIGN_LINES))
                : reader.log;
    }

    private static final class Reader {
        private final List<String> output = new ArrayList<>();
        private BootLog log = new BootLog(State.SILENT, "", 0, 0, List.of());
        private boolean justFailed;

        void hear(String step, String event, String detail) {
            if (event.equals("output")) {
                output.add(detail);
                return;
            }
            List<String> words = ConsoleText.quote(output, KEPT_LINES);
            output.clear();
            boolean failedHere = log.state() == State.FAILED && log.step().equals(step);
            if (event.equals("fail")) {
                Matcher exit = EXIT.matcher(detail);
                if (!(justFailed && failedHere)) {
                    int code = exit.lookingAt() ? Integer.parseInt(exit.group(1)) : 1;
                    log = new BootLog(State.FAILED, step, code, failedHere ? log.failures() + 1 : 1, words);
                }
            } else if (event.equals("end") && step.equals("all")) {
                log = new BootLog(State.FINISHED, "", 0, 0, List.of());
            } else if (event.equals("end") ? failedHere || log.state() != State.FAILED : log.state() != State.FAILED) {
                boolean isRepeat =
                        words.isEmpty() && event.equals("wait") && log.step().equals(step);
                log = isRepeat ? log : new BootLog(State.RUNNING, step, 0, 0, event.equals("wait") ? words : List.of());
            }
            justFailed = event.equals("fail");
        }
    }
}
