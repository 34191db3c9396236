package dev.slipway.lab.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.lab.core.Instance;
import dev.slipway.lab.core.Launch;
import dev.slipway.lab.core.State;
import dev.slipway.lab.core.Transition;
import dev.slipway.lab.core.Volume;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;

/**
 * All that the lab knows of an instance.
 *
 * @param userData as text, unzipped
 * @param userDataSize in bytes, as sent
 * @param metadataOptions by their names in the request, such as HttpTokens
 * @param volumes those that exist now
 * @param request the launch's parameters, but for the user data
 */
public record InstanceDetail(
        String id,
        String cloud,
        String machine,
        String zone,
        String type,
        State state,
        String account,
        String providerId,
        String image,
        String address,
        boolean real,
        boolean spot,
        int reboots,
        Map<String, String> tags,
        String clientToken,
        String userData,
        int userDataSize,
        Map<String, String> metadataOptions,
        List<Volume> volumes,
        List<Transition> history,
        Map<String, String> request) {
    private static final String METADATA_OPTIONS = "MetadataOptions.";

    static InstanceDetail of(Instance instance) {
        Launch launch = instance.launch();
        byte[] userData = launch.userDataBytes();
        Map<String, String> metadataOptions = new TreeMap<>();
        launch.parameters().forEach((name, value) -> {
            if (name.startsWith(METADATA_OPTIONS)) {
                metadataOptions.put(name.substring(METADATA_OPTIONS.length()), value);
            }
        });
        return new InstanceDetail(
                instance.id(),
                launch.placement().cloud(),
                instance.machine(),
                launch.placement().zone(),
                launch.shape().name(),
                instance.state(),
                launch.placement().account(),
                launch.providerId(),
                launch.image(),
                instance.address(),
                instance.isReal(),
                launch.spot(),
                instance.reboots(),
                new TreeMap<>(instance.tags()),
                launch.parameters().getOrDefault("ClientToken", ""),
                text(userData),
                userData.length,
                metadataOptions,
                instance.volumes(),
                instance.history(),
                launch.parameters());
    }

    private static String text(byte[] userData) {
        try (var unzipped = new GZIPInputStream(new ByteArrayInputStream(userData))) {
            return new String(unzipped.readAllBytes(), UTF_8);
        } catch (IOException notZipped) {
            return new String(userData, UTF_8);
        }
    }
}
