package dev.slipway.lab.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.http.Form;
import dev.slipway.lab.http.Reply;
import java.net.URI;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One request to the resource manager, from a principal that has signed in. */
record ArmCall(
        Principal principal,
        String origin,
        URI uri,
        JsonNode body,
        @Nullable String ifMatch) {
    String path() {
        return uri.getPath();
    }

    /** The resource that an action, or an extension such as its tags, belongs to. */
    String target() {
        return path().replaceFirst(
                        "(?i)/(restart|deallocate|retrieveBootDiagnosticsData|providers/Microsoft\\.(Resources|Authorization)/.*)$",
                        "");
    }

    Optional<String> parameter(String name) {
        return Optional.ofNullable(Form.parse(uri.getRawQuery()).get(name));
    }

    /** Later pages go on from an ID, so that a deletion between two pages hides nothing. */
    Reply page(List<? extends JsonNode> all, int size) {
        String after = parameter("$skiptoken")
                .map(token -> new String(HexFormat.of().parseHex(token), UTF_8))
                .orElse("");
        List<? extends JsonNode> rest = all.stream()
                .filter(item -> key(item).compareTo(after) > 0)
                .sorted(Comparator.comparing(ArmCall::key))
                .toList();
        ObjectNode page = Documents.object();
        page.putArray("value").addAll(rest.subList(0, Math.min(size, rest.size())));
        if (rest.size() > size) {
            page.put(
                    "nextLink",
                    origin + uri.getRawPath() + "?" + uri.getRawQuery().replaceFirst("&(\\$|%24)skiptoken=\\w+", "")
                            + "&%24skiptoken="
                            + HexFormat.of().formatHex(key(rest.get(size - 1)).getBytes(UTF_8)));
        }
        return Documents.reply(200, page);
    }

    private static String key(JsonNode item) {
        return item.path("name").asText();
    }
}
