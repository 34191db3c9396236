package dev.slipway.lab.aws;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The kinds of resource ID, with EC2's errors for one that is malformed or unknown. */
enum Ids {
    INSTANCE("i", "InvalidInstanceID.Malformed", "InvalidInstanceID.NotFound", "The instance ID '%s' does not exist"),
    IMAGE("ami", "InvalidAMIID.Malformed", "InvalidAMIID.NotFound", "The image id '[%s]' does not exist"),
    SUBNET("subnet", "InvalidSubnetID.Malformed", "InvalidSubnetID.NotFound", "The subnet ID '%s' does not exist"),
    GROUP("sg", "InvalidGroupId.Malformed", "InvalidGroup.NotFound", "The security group '%s' does not exist"),
    INTERFACE(
            "eni",
            "InvalidNetworkInterfaceId.Malformed",
            "InvalidNetworkInterfaceID.NotFound",
            "The networkInterface ID '%s' does not exist"),
    SPOT_REQUEST(
            "sir",
            "InvalidSpotInstanceRequestID.Malformed",
            "InvalidSpotInstanceRequestID.NotFound",
            "The spot instance request ID '%s' does not exist"),
    VOLUME("vol", "InvalidVolumeID.Malformed", "InvalidVolume.NotFound", "The volume '%s' does not exist.");

    private static final Pattern DIGITS = Pattern.compile("[0-9a-f]{8}|[0-9a-f]{17}");
    private final String prefix;
    private final String malformed;
    private final String notFound;
    private final String message;

    Ids(String prefix, String malformed, String notFound, String message) {
        this.prefix = prefix + "-";
        this.malformed = malformed;
        this.notFound = notFound;
        this.message = message;
    }

    static Ids kindOf(String id) {
        return Arrays.stream(values())
                .filter(kind -> id.startsWith(kind.prefix))
                .findFirst()
                .orElseThrow(() -> new AwsError("InvalidID", "The ID '" + id + "' is not valid"));
    }

    String random() {
        return prefix + "0"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    /** The resources with these IDs. One bad ID fails them all. */
    <T> List<T> select(List<String> ids, Collection<T> resources, Function<T, String> idOf) {
        for (String id : ids) {
            if (!id.startsWith(prefix)
                    || !DIGITS.matcher(id.substring(prefix.length())).matches()) {
                throw new AwsError(malformed, "Invalid id: \"" + id + "\" (expecting \"" + prefix + "...\")");
            }
        }
        Set<String> missing = new LinkedHashSet<>(ids);
        List<T> selected = new ArrayList<>();
        for (T resource : resources) {
            if (missing.remove(idOf.apply(resource))) {
                selected.add(resource);
            }
        }
        if (!missing.isEmpty()) {
            String text = missing.size() == 1
                    ? message
                    : message.replace("ID '", "IDs '").replace("does", "do");
            throw new AwsError(notFound, text.replace("%s", String.join(", ", missing)));
        }
        return selected;
    }

    <T> List<T> selectOrAll(List<String> ids, List<T> resources, Function<T, String> idOf) {
        return ids.isEmpty() ? resources : select(ids, resources, idOf);
    }
}
