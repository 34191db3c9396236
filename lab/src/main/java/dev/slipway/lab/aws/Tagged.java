package dev.slipway.lab.aws;

import dev.slipway.lab.core.Instance;
import java.util.Map;
import java.util.stream.Stream;

/** An instance or one of its parts, with its live tags. */
record Tagged(String id, Instance instance, Map<String, String> tags) {
    static Stream<Tagged> partsOf(Instance instance) {
        Stream.Builder<Tagged> parts = Stream.builder();
        parts.add(new Tagged(instance.id(), instance, instance.tags()));
        instance.volumes().forEach(volume -> parts.add(new Tagged(volume.id(), instance, volume.tags())));
        parts.add(part(instance, "eni-" + instance.id().substring(2), "network-interface"));
        if (instance.launch().spot()) {
            parts.add(part(instance, "sir-" + instance.id().substring(11), "spot-instances-request"));
        }
        return parts.build();
    }

    private static Tagged part(Instance instance, String id, String type) {
        return new Tagged(
                id,
                instance,
                instance.partTags(
                        id, () -> Tags.specified(LaunchRequest.of(instance).query(), type)));
    }
}
