package dev.slipway.lab.aws;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** EC2's rules for tags. */
final class Tags {
    private static final int MAX_TAGS = 50;
    private static final int MAX_KEY = 128;
    private static final int MAX_VALUE = 256;

    private Tags() {}

    static Map<String, String> parse(Query holder) {
        Map<String, String> tags = new TreeMap<>();
        for (Query tag : holder.structures("Tag")) {
            String key = tag.get("Key").orElse("");
            String value = tag.get("Value").orElse("");
            if (key.isEmpty()) {
                throw AwsError.invalid("Tag key must not be empty");
            }
            if (key.codePointCount(0, key.length()) > MAX_KEY) {
                throw AwsError.invalid("Tag key exceeds the maximum length of 128 characters");
            }
            if (value.codePointCount(0, value.length()) > MAX_VALUE) {
                throw AwsError.invalid("Tag value exceeds the maximum length of 256 characters");
            }
            if (key.toLowerCase(Locale.ROOT).startsWith("aws:")) {
                throw AwsError.invalid("Tag keys starting with 'aws:' are reserved for internal use");
            }
            if (tags.put(key, value) != null) {
                throw AwsError.invalid("Duplicate tag key '" + key + "' specified.");
            }
        }
        checkCount(tags.keySet());
        return tags;
    }

    static void checkCount(Set<String> keys) {
        if (keys.size() > MAX_TAGS) {
            throw new AwsError("TagLimitExceeded", "The maximum number of Tags for a resource has been reached.");
        }
    }

    /** With tags in guest metadata, keys become parts of a URL. */
    static void checkForMetadata(Query launch, Set<String> keys) {
        if (launch.get("MetadataOptions.InstanceMetadataTags").orElse("").equals("enabled")) {
            for (String key : keys) {
                if (!key.matches("[0-9a-zA-Z+=,.@_:-]+")) {
                    throw AwsError.invalid("'" + key
                            + "' is not a valid tag key. Tag keys must match pattern ([0-9a-zA-Z\\-_+=,.@:]{1,255})");
                }
            }
        }
    }

    /** The tags that a launch gives to one type of resource. */
    static Map<String, String> specified(Query launch, String resourceType) {
        List<Query> specifications = launch.structures("TagSpecification").stream()
                .filter(specification ->
                        specification.get("ResourceType").orElse("").equals(resourceType))
                .toList();
        if (specifications.size() > 1) {
            throw AwsError.invalid("The same resource type may not be specified more than once in tag specifications");
        }
        return specifications.isEmpty() ? Map.of() : parse(specifications.get(0));
    }
}
