package dev.slipway.cli.init;

import dev.slipway.cli.offline.UnfilledValues;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A sample, with the user's name for the cluster, and a mark for each example value. A line of the sample such as
 * {@code region: eu-west-1  # EDIT REGION: the region} turns that value into {@code FILL_IN_REGION} in all the files.
 *
 * @param texts by the file's name
 * @param marks what each mark stands for
 */
record StartingFiles(Map<String, String> texts, Map<String, String> marks) {
    static final String SECRETS = "secrets.yaml";
    /** Whoever can write in this namespace can take over the cluster, so it is not the one that workloads land in. */
    static final String NAMESPACE = "machines";

    private static final Pattern EXAMPLE = Pattern.compile("(?m)^ *(?:[-\\w.]+:|-) \"?(.+?)\"?  # EDIT (\\w+): (.+)$");
    private static final String IGNORED = """
            # These hold private keys.
            %s
            key.txt
            *.kubeconfig
            """.formatted(SECRETS);

    static StartingFiles of(Sample sample, String name) {
        Map<String, String> texts = sample.read();
        Map<String, String> marks = new LinkedHashMap<>();
        Map<String, String> markByExample = new HashMap<>();
        texts.values().stream().flatMap(text -> EXAMPLE.matcher(text).results()).forEach(line -> {
            markByExample.put(line.group(1), UnfilledValues.PREFIX + line.group(2));
            marks.putIfAbsent(UnfilledValues.PREFIX + line.group(2), line.group(3));
        });
        // The longest comes first, because an ARN contains its region. A comment matches as a whole, and so stays.
        Pattern examples = Pattern.compile(markByExample.keySet().stream()
                .sorted(Comparator.comparing(String::length).reversed())
                .map(Pattern::quote)
                .collect(Collectors.joining("|", "# .*|\\b(?:", ")(?!\\w)")));
        texts.replaceAll((file, text) -> examples.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(markByExample.getOrDefault(found.group(), found.group())))
                .replaceAll("# EDIT \\w+: ", "# ")
                .replaceAll("(?m)^metadata:\n  name: .*\n(?!  namespace:)", "$0  namespace: " + NAMESPACE + "\n")
                .replaceAll("\\bprod\\b", name));
        texts.put(".gitignore", IGNORED);
        return new StartingFiles(texts, marks);
    }
}
