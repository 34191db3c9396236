package dev.slipway.target;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Stands for the operator's own cluster where it has none. It holds nothing, and no machine can join it. */
public final class EmptyCluster implements Discovery, BootstrapApi, Workloads, ManifestApplier {
    private EmptyCluster() {}

    public static Target target(Executor executor) {
        EmptyCluster empty = new EmptyCluster();
        return new Target(empty, new ReadOnlyNodes(List.of()), empty, empty, empty, executor);
    }

    @Override
    public ClusterInfo info() {
        throw absent();
    }

    @Override
    public void putToken(BootstrapToken token, Instant expiry, Key machine) {
        throw absent();
    }

    @Override
    public void putHandoffToken(BootstrapToken token, Instant expiry, Key machine) {
        throw absent();
    }

    @Override
    public void revokeToken(String tokenId) {}

    @Override
    public boolean autoApproves() {
        return false;
    }

    @Override
    public boolean autoApprovesHandoffTokens() {
        return false;
    }

    @Override
    public List<CertificateSigningRequest> requestsBy(String username) {
        return List.of();
    }

    @Override
    public void onRequest(Consumer<CertificateSigningRequest> listener) {}

    @Override
    public void approve(CertificateSigningRequest request, String why) {
        throw absent();
    }

    @Override
    public void deny(CertificateSigningRequest request, String why) {
        throw absent();
    }

    @Override
    public List<Pod> podsOn(String nodeName) {
        return List.of();
    }

    @Override
    public Optional<String> evict(Pod pod) {
        return Optional.empty();
    }

    @Override
    public List<String> attachedVolumes(String nodeName, List<Pod> staying) {
        return List.of();
    }

    @Override
    public LoadBalancers loadBalancers() {
        return LoadBalancers.NONE;
    }

    @Override
    public void apply(String yamlOrJson) {
        throw absent();
    }

    @Override
    public Optional<ConfigMap> configMap(Key key) {
        return Optional.empty();
    }

    private static InvalidInputException absent() {
        return new InvalidInputException(
                "spec.clusterName", "these controllers run in no cluster that a machine could join");
    }
}
