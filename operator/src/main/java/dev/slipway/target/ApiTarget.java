package dev.slipway.target;

import dev.slipway.kube.WatchProbe;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A {@link Target} over an API client. */
public final class ApiTarget {
    private ApiTarget() {}

    /** Returns once the cluster's Nodes, certificate requests and volume attachments are cached. */
    public static Target connect(
            KubernetesClient client, Overrides overrides, InstantSource clock, WatchProbe probe, Executor lane) {
        return start(client, new ApiDiscovery(client, overrides, null, clock), clock, probe, lane)
                .join();
    }

    static CompletableFuture<Target> start(
            KubernetesClient client, Discovery discovery, InstantSource clock, WatchProbe probe, Executor lane) {
        ApiNodes nodes = new ApiNodes(client, probe);
        ApiAdmissions admissions = new ApiAdmissions(client, clock, probe);
        ApiWorkloads workloads = new ApiWorkloads(client, clock, probe);
        return CompletableFuture.allOf(nodes.start(), admissions.start(), workloads.start())
                .thenApply(
                        unused -> new Target(discovery, nodes, admissions, workloads, new ApiManifests(client), lane));
    }
}
