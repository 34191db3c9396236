package dev.slipway.lab.e2e.support;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What can be seen of a running operator from outside. */
public abstract class OperatorProcess {
    private static final int TAIL_LINES = 15;
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    /** @param status 0 when nothing answers */
    public record Answer(int status, String body) {}

    abstract URI url();

    abstract Path logFile();

    public Answer get(String path) {
        try {
            HttpResponse<String> response = HTTP.send(
                    HttpRequest.newBuilder(url().resolve(path))
                            .timeout(Duration.ofSeconds(30))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            return new Answer(response.statusCode(), response.body());
        } catch (IOException e) {
            return new Answer(0, e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    public String log() {
        return RunningLab.read(logFile());
    }

    String logTail() {
        return logFile().getFileName() + ":\n" + tail(log());
    }

    public static String tail(String text) {
        List<String> lines =
                text.lines().filter(line -> !line.startsWith("\tat ")).toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
    }

    /** How many passes it has made over Machines. */
    public double machinePasses() {
        return get("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith("slipway_reconciles_seconds_count{kind=\"Machine\"}"))
                .map(line -> Double.parseDouble(line.substring(line.indexOf(' '))))
                .findFirst()
                .orElseThrow();
    }
}
