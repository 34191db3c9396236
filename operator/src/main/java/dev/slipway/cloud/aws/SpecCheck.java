package dev.slipway.cloud.aws;

import dev.slipway.api.AwsSpec;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What EC2 would refuse in a class, found without asking it. */
final class SpecCheck {
    static final Pattern IMAGE_ID = Pattern.compile("ami-[0-9a-f]+");

    private static final Pattern SUBNET_ID = Pattern.compile("subnet-[0-9a-f]+");
    private static final Pattern GROUP_ID = Pattern.compile("sg-[0-9a-f]+");
    private static final Pattern OWNER = Pattern.compile("[0-9]{12}|self|amazon|aws-marketplace");
    private static final Pattern INSTANCE_TYPE = Pattern.compile("[a-z0-9-]{1,32}\\.[a-z0-9-]{1,32}");
    private static final Pattern PROFILE =
            Pattern.compile("[\\w+=,.@-]{1,128}|arn:[a-z-]+:iam::[0-9]{12}:instance-profile/\\S+");

    private static final int MOST_USER_TAGS = 50 - InstanceTags.OWN.size();
    private static final int LONGEST_TAG_KEY = 128;
    private static final int LONGEST_TAG_VALUE = 256;

    private final List<Problem> problems = new ArrayList<>();

    private SpecCheck() {}

    static List<Problem> problems(NodeClassSpec spec) {
        AwsSpec aws = spec.aws();
        if (aws == null) {
            return List.of();
        }
        SpecCheck check = new SpecCheck();
        check.expect("spec.aws.image.id", aws.image().id(), IMAGE_ID, "an AMI ID, such as ami-0abc1234");
        check.expect(
                "spec.aws.image.owner",
                aws.image().owner(),
                OWNER,
                "a 12-digit account number, self, amazon or aws-marketplace");
        check.expectEach(
                "spec.aws.subnets.ids", aws.subnets().ids(), SUBNET_ID, "a subnet ID, such as subnet-0abc1234");
        check.expectEach(
                "spec.aws.securityGroups.ids",
                aws.securityGroups().ids(),
                GROUP_ID,
                "a security group ID, such as sg-0abc1234");
        check.expect(
                "spec.aws.instanceProfile",
                aws.instanceProfile(),
                PROFILE,
                "the name or ARN of an instance profile (not of its role)");
        check.expectEach("spec.instanceTypes", spec.instanceTypes(), INSTANCE_TYPE, "an EC2 type, such as m7i.large");
        RootVolume.problem(spec).ifPresent(check.problems::add);
        check.problems.addAll(DataVolumes.problems(spec));
        check.tags(spec.tags());
        return List.copyOf(check.problems);
    }

    private void expect(String field, @Nullable String value, Pattern form, String wanted) {
        if (value != null && !form.matcher(value).matches()) {
            problems.add(new Problem(field, "'" + value + "' must be " + wanted));
        }
    }

    private void expectEach(String field, List<String> values, Pattern form, String wanted) {
        for (int i = 0; i < values.size(); i++) {
            expect(field + "[" + i + "]", values.get(i), form, wanted);
        }
    }

    private void tags(Map<String, String> tags) {
        int count = tags.size() - (tags.containsKey(InstanceTags.NAME) ? 1 : 0);
        if (count > MOST_USER_TAGS) {
            problems.add(new Problem(
                    "spec.tags",
                    "has %d tags besides Name; keep at most %d, since EC2 allows 50 and Slipway sets %d"
                            .formatted(count, MOST_USER_TAGS, InstanceTags.OWN.size())));
        }
        tags.forEach((key, value) ->
                tagFault(key, value).ifPresent(fault -> problems.add(new Problem("spec.tags[" + key + "]", fault))));
    }

    private static Optional<String> tagFault(String key, String value) {
        for (String reserved : List.of("aws:", InstanceTags.PREFIX)) {
            if (key.toLowerCase(Locale.ROOT).startsWith(reserved)) {
                return Optional.of("keys that start with " + reserved + " are reserved; use another key");
            }
        }
        if (key.isBlank() || key.codePointCount(0, key.length()) > LONGEST_TAG_KEY) {
            return Optional.of("the key must have 1 to " + LONGEST_TAG_KEY + " characters");
        }
        if (value.codePointCount(0, value.length()) > LONGEST_TAG_VALUE) {
            return Optional.of("the value must have at most " + LONGEST_TAG_VALUE + " characters");
        }
        // XML cannot carry most of these, and one unreadable tag would fail the listing of every instance.
        if ((key + value).chars().anyMatch(c -> Character.isISOControl(c) || c >= 0xFFFE)) {
            return Optional.of("has a control character, such as a line break; remove it");
        }
        return Optional.empty();
    }
}
