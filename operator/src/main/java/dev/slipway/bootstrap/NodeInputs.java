package dev.slipway.bootstrap;

import dev.slipway.api.Guest;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Taint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that one worker's user data is rendered from. Equal inputs give equal bytes.
 *
 * @param spec the class, with ConfigMap content already inlined as {@code contentBase64}
 * @param architecture amd64 or arm64
 * @param nodeName null when the node takes the cloud's name
 * @param taints those that the kubelet registers with
 */
public record NodeInputs(
        NodeClassSpec spec,
        KubernetesVersion kubernetesVersion,
        String architecture,
        @Nullable String nodeName,
        List<Taint> taints,
        Join join,
        Guest guest) {}
