package dev.slipway.target;

import dev.slipway.kube.WatchProbe;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Connects to a cluster that nodes join. */
public final class Targets {
    private Targets() {}

    /** Returns once the cluster's Nodes, certificate requests and volume attachments are cached. */
    public static Target connect(
            KubernetesClient client, Overrides overrides, InstantSource clock, WatchProbe probe, Executor lane) {
        ApiNodes nodes = new ApiNodes(client, probe);
        ApiAdmissions admissions = new ApiAdmissions(client, clock, probe);
        ApiWorkloads workloads = new ApiWorkloads(client, probe);
        CompletableFuture.allOf(nodes.start(), admissions.start(), workloads.start())
                .join();
        return new Target(new ApiDiscovery(client, overrides, clock), nodes, admissions, workloads, lane);
    }
}
