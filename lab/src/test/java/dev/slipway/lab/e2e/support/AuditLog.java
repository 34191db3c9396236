package dev.slipway.lab.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The API server's record of the operators' requests, from some moment on. A watch shows only once it has ended. */
public final class AuditLog {
    private static final Path FILE = RunningLab.STATE.resolve("audit.log");
    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<Request> requests = new ArrayList<>();
    private long offset = FILE.toFile().length();

    public record Request(String verb, String resource, String name, String uri, int code) {
        /** Reviews store nothing, and a leader must renew its Lease. */
        public boolean isWrite() {
            return !Set.of("get", "list", "watch").contains(verb)
                    && !resource.equals("leases")
                    && !resource.endsWith("reviews");
        }
    }

    private AuditLog() {}

    public static AuditLog fromNow() {
        return new AuditLog();
    }

    /** Until the operators have written nothing for this long. */
    public static void awaitSilence(Duration time) {
        Waits.eventually(time, () -> {
            AuditLog audit = fromNow();
            Waits.throughout(time, () -> assertThat(audit.writes()).isEmpty());
        });
    }

    public List<Request> requests() {
        try (RandomAccessFile file = new RandomAccessFile(FILE.toFile(), "r")) {
            byte[] added = new byte[Math.toIntExact(file.length() - offset)];
            file.seek(offset);
            file.readFully(added);
            String text = new String(added, UTF_8);
            String whole = text.substring(0, text.lastIndexOf('\n') + 1);
            offset += whole.getBytes(UTF_8).length;
            for (String line :
                    whole.lines().filter(each -> each.startsWith("{\"kind\"")).toList()) {
                JsonNode event = JSON.readTree(line);
                requests.add(new Request(
                        event.path("verb").asText(),
                        event.at("/objectRef/resource").asText(),
                        event.at("/objectRef/name").asText(),
                        event.path("requestURI").asText(),
                        event.at("/responseStatus/code").asInt()));
            }
            return List.copyOf(requests);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Request> writes() {
        return requests().stream().filter(Request::isWrite).toList();
    }
}
