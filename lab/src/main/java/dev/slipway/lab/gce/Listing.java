package dev.slipway.lab.gce;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.core.Cloud;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Filters and pages. It takes one expression, in either of GCE's two styles. */
final class Listing {
    private static final int LONGEST_PAGE = 500;
    private static final int LONGEST_FILTER = 4096;
    private static final Pattern EXPRESSION =
            Pattern.compile("(name|status|labels\\.[a-z0-9_-]+)( eq | ?= ?)(\"?)([^\" ]*)\\3");

    private Listing() {}

    static Predicate<JsonNode> filter(GceRequest request) {
        String text = request.parameter("filter").orElse("");
        if (text.isEmpty()) {
            return item -> true;
        }
        Matcher parts = EXPRESSION.matcher(text);
        if (!parts.matches() || text.length() > LONGEST_FILTER) {
            throw GceError.invalid("filter", text, "Invalid list filter expression.");
        }
        String pointer = "/" + parts.group(1).replace('.', '/');
        Pattern wanted = Pattern.compile(parts.group(4), parts.group(2).equals(" eq ") ? 0 : Pattern.LITERAL);
        return item -> item.at(pointer).isTextual()
                && wanted.matcher(item.at(pointer).asText()).matches();
    }

    /** @param kind instance or disk */
    static ObjectNode page(Cloud cloud, GceRequest request, String kind, Stream<ObjectNode> all) {
        String asked = request.parameter("maxResults").orElse("" + LONGEST_PAGE);
        if (!asked.matches("[1-9]\\d{0,2}") || Integer.parseInt(asked) > LONGEST_PAGE) {
            throw GceError.invalid("maxResults", asked, "Must be less than or equal to 500");
        }
        int size = cloud.pageSize(request.action(), Integer.parseInt(asked));
        String scope =
                request.action() + " " + request.parameter("filter").orElse("").hashCode() + " ";
        String after = request.parameter("pageToken")
                .map(token -> position(token, scope))
                .orElse("");
        List<ObjectNode> rest = all.filter(item -> link(item).compareTo(after) > 0)
                .sorted(Comparator.comparing(Listing::link))
                .toList();

        boolean aggregated = request.location().equals("aggregated");
        ObjectNode page = Documents.object().put("kind", "compute#" + kind + (aggregated ? "AggregatedList" : "List"));
        rest.stream()
                .limit(size)
                .forEach(item -> (aggregated
                                ? page.withObjectProperty("items")
                                        .withObjectProperty("zones/"
                                                + Documents.last(
                                                        item.path("zone").asText()))
                                        .withArrayProperty(kind + "s")
                                : page.withArrayProperty("items"))
                        .add(item));
        if (aggregated) {
            Stream.concat(GceCatalog.ZONES.stream(), Stream.of("us-east1-b"))
                    .map(zone -> page.withObjectProperty("items").withObjectProperty("zones/" + zone))
                    .filter(ObjectNode::isEmpty)
                    .forEach(zone -> zone.putObject("warning").put("code", "NO_RESULTS_ON_PAGE"));
        }
        if (rest.size() > size) {
            page.put("nextPageToken", HexFormat.of().formatHex((scope + link(rest.get(size - 1))).getBytes(UTF_8)));
        }
        return page;
    }

    private static String position(String token, String scope) {
        String text =
                token.matches("([0-9a-f]{2})+") ? new String(HexFormat.of().parseHex(token), UTF_8) : "";
        if (!text.startsWith(scope)) {
            throw GceError.invalid("pageToken", token, "Supplied restart token corresponds to a different request.");
        }
        return text.substring(scope.length());
    }

    private static String link(JsonNode item) {
        return item.path("selfLink").asText();
    }
}
