package dev.slipway.lab.gce;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.http.Reply;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** What all of Compute Engine's JSON has in common. */
final class Documents {
    static final ObjectMapper JSON = new ObjectMapper();
    /** Links name Google's host whichever endpoint was asked. */
    static final String LINKS = "https://www.googleapis.com/compute/v1/";

    private static final DateTimeFormatter PACIFIC = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSxxx", Locale.ROOT)
            .withZone(ZoneId.of("America/Los_Angeles"));

    private Documents() {}

    static ObjectNode object() {
        return JSON.createObjectNode();
    }

    static ObjectNode resource(String kind, String path) {
        return object().put("kind", "compute#" + kind)
                .put("id", Integer.toUnsignedString(path.hashCode()))
                .put("name", last(path))
                .put("selfLink", LINKS + path);
    }

    static String last(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    static String time(Instant instant) {
        return PACIFIC.format(instant);
    }

    static Reply reply(int status, JsonNode body) {
        return Reply.of(status, "application/json; charset=UTF-8", body.toString());
    }
}
