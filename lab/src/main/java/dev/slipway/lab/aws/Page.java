package dev.slipway.lab.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One page of a listing. A listing of several pages has an empty second one, as EC2's may: only the missing token
 * marks the end.
 */
record Page<T>(List<T> items, @Nullable String nextToken) {
    private static final int MIN_RESULTS = 5;
    private static final String EMPTY_PAGE = "gap:";
    private static final String FULL_PAGE = "key:";

    /** Pages resources that are sorted by their key. {@code idParameter} is the one that excludes MaxResults. */
    static <T> Page<T> of(Query query, String idParameter, int maxResults, List<T> sorted, Function<T, String> key) {
        return of(query, idParameter, maxResults, sorted, key, asked -> asked);
    }

    /** @param pageSize how many to return of the number asked for */
    static <T> Page<T> of(
            Query query,
            String idParameter,
            int maxResults,
            List<T> sorted,
            Function<T, String> key,
            IntUnaryOperator pageSize) {
        Optional<Integer> asked = query.number("MaxResults");
        if (asked.isPresent() && !query.strings(idParameter).isEmpty()) {
            throw new AwsError(
                    "InvalidParameterCombination",
                    "The parameter " + idParameter + " cannot be used with the parameter maxResults");
        }
        if (asked.isPresent() && (asked.get() < MIN_RESULTS || asked.get() > maxResults)) {
            throw AwsError.invalid("Value ( %d ) for parameter maxResults is invalid. Expecting a value from %d to %d."
                    .formatted(asked.get(), MIN_RESULTS, maxResults));
        }
        Optional<String> token = query.get("NextToken").map(Page::decode);
        String after = token.map(text -> text.substring(FULL_PAGE.length())).orElse("");
        if (token.isPresent() && token.get().startsWith(EMPTY_PAGE)) {
            return new Page<>(List.of(), encode(FULL_PAGE + after));
        }
        List<T> rest = sorted.stream()
                .filter(item -> key.apply(item).compareTo(after) > 0)
                .toList();
        int size = asked.map(pageSize::applyAsInt).orElse(rest.size());
        if (rest.size() <= size) {
            return new Page<>(rest, null);
        }
        return new Page<>(
                rest.subList(0, size),
                encode((token.isEmpty() ? EMPTY_PAGE : FULL_PAGE) + key.apply(rest.get(size - 1))));
    }

    void write(Xml xml, String set, Consumer<T> item) {
        xml.items(set, items, item).put("nextToken", nextToken);
    }

    private static String encode(String token) {
        return HexFormat.of().formatHex(token.getBytes(UTF_8));
    }

    private static String decode(String token) {
        String text = token.matches("[0-9a-f]+") && token.length() % 2 == 0
                ? new String(HexFormat.of().parseHex(token), UTF_8)
                : "";
        if (!text.startsWith(EMPTY_PAGE) && !text.startsWith(FULL_PAGE)) {
            throw new AwsError("InvalidPaginationToken", "The specified pagination token is not valid or is expired.");
        }
        return text;
    }
}
