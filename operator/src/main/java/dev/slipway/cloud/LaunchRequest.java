package dev.slipway.cloud;

import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
import java.util.Map;

/**
 * Everything that a launch sends.
 *
 * @param tags the user's tags; the provider adds the identity's
 * @param userDataBase64 holds a join token, so it is kept out of {@link #toString}
 */
public record LaunchRequest(
        Identity identity,
        NodeClassSpec spec,
        ResolvedClass resolved,
        Placement placement,
        Map<String, String> tags,
        String userDataBase64) {
    @Override
    public String toString() {
        return "launch " + identity.launchId() + " of " + identity.machine() + " as " + placement;
    }
}
