package dev.slipway.lab.aws;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The filters of one Describe call. A name that it does not know is refused. */
final class Filters<T> {
    private static final int MAX_VALUES = 200;
    private final Map<String, Function<T, Collection<String>>> fields = new HashMap<>();
    private @Nullable Function<T, Map<String, String>> tags;

    Filters<T> field(String name, Function<T, String> value) {
        fields.put(name, resource -> List.of(value.apply(resource)));
        return this;
    }

    Filters<T> tags(Function<T, Map<String, String>> tagsOf) {
        tags = tagsOf;
        fields.put("tag-key", resource -> tagsOf.apply(resource).keySet());
        fields.put("tag-value", resource -> tagsOf.apply(resource).values());
        return this;
    }

    List<T> apply(Query query, List<T> resources) {
        List<Predicate<T>> tests = new ArrayList<>();
        int total = 0;
        for (Query filter : query.structures("Filter")) {
            Function<T, Collection<String>> field = named(filter.get("Name").orElse("null"));
            List<String> values = filter.strings("Value");
            total += values.size();
            if (total > MAX_VALUES) {
                throw new AwsError(
                        "FilterLimitExceeded", "The maximum number of filter values specified on a single call is 200");
            }
            Predicate<String> accepted = anyOf(values);
            tests.add(resource -> field.apply(resource).stream().anyMatch(accepted));
        }
        return resources.stream()
                .filter(resource -> tests.stream().allMatch(test -> test.test(resource)))
                .toList();
    }

    private Function<T, Collection<String>> named(String name) {
        Function<T, Map<String, String>> tagsOf = tags;
        if (tagsOf != null && name.startsWith("tag:")) {
            String key = name.substring("tag:".length());
            return resource ->
                    Stream.ofNullable(tagsOf.apply(resource).get(key)).toList();
        }
        return Optional.ofNullable(fields.get(name))
                .orElseThrow(() -> AwsError.invalid("The filter '" + name + "' is invalid"));
    }

    private static Predicate<String> anyOf(List<String> values) {
        if (values.stream().allMatch(value -> value.chars().noneMatch(c -> c == '*' || c == '?' || c == '\\'))) {
            return Set.copyOf(values)::contains;
        }
        return Pattern.compile(values.stream().map(Filters::regex).collect(Collectors.joining("|")), Pattern.DOTALL)
                .asMatchPredicate();
    }

    private static String regex(String value) {
        var regex = new StringBuilder();
        boolean escaped = false;
        for (int c : value.codePoints().toArray()) {
            if (!escaped && c == '\\') {
                escaped = true;
            } else {
                regex.append(
                        !escaped && c == '*'
                                ? ".*"
                                : !escaped && c == '?' ? ".?" : Pattern.quote(Character.toString(c)));
                escaped = false;
            }
        }
        return regex.toString();
    }
}
