package dev.slipway.kube.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.hold.HoldGate;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfiguration;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import java.time.Duration;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The SDK acquires and renews the leader Lease. This class configures it, and decides what happens when it is lost. */
final class LeaderElection implements HoldGate.Leadership {
    private static final Logger log = LoggerFactory.getLogger(LeaderElection.class);
    // A standby looks every 1 to 2.2 retry periods, so it has a dead leader's Lease within 18.4 s.
    private static final Duration LEASE = Duration.ofSeconds(14);
    private static final Duration RENEW_DEADLINE = Duration.ofSeconds(10);
    private static final Duration RETRY_PERIOD = Duration.ofSeconds(2);

    private final KubernetesClient client;
    private final String namespace;
    private final String name;
    // The identity is new at each start, so that a restarted process does not inherit its predecessor's Lease.
    private final String identity = requireNonNullElse(System.getenv("HOSTNAME"), "slipway") + "_" + UUID.randomUUID();
    private volatile boolean elected;
    private volatile boolean resigning;

    LeaderElection(KubernetesClient client, String namespace, String name) {
        this.client = client;
        this.namespace = namespace;
        this.name = name;
    }

    LeaderElectionConfiguration configuration() {
        return LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(name)
                .withLeaseNamespace(namespace)
                .withIdentity(identity)
                .withLeaseDuration(LEASE)
                .withRenewDeadline(RENEW_DEADLINE)
                .withRetryPeriod(RETRY_PERIOD)
                .withLeaderCallbacks(new LeaderCallbacks(() -> elected = true, this::onLeaseLost, leader -> {}))
                .build();
    }

    @Override
    public boolean leads() {
        return elected && !resigning;
    }

    @Override
    public boolean stillLeads() {
        Lease lease = client.leases().inNamespace(namespace).withName(name).get();
        return lease != null && identity.equals(lease.getSpec().getHolderIdentity());
    }

    /** Hands the Lease back once the controllers have stopped, so that a standby need not wait for it to expire. */
    void resignAfter(Runnable stopControllers) {
        resigning = true;
        stopControllers.run();
        try {
            Lease lease = client.leases().inNamespace(namespace).withName(name).get();
            if (lease != null && identity.equals(lease.getSpec().getHolderIdentity())) {
                lease.getSpec().setHolderIdentity("");
                client.resource(lease).update();
            }
        } catch (KubernetesClientException e) {
            log.warn("The Lease {}/{} is left to expire: {}", namespace, name, ApiErrors.describe(e));
        }
    }

    // System.exit would not do. Its shutdown hook would let reconciles finish beside the new leader's, and then wait
    // for the elector's lock, which the calling thread holds.
    private void onLeaseLost() {
        if (!resigning) {
            log.error("Lost the Lease {}/{}; exiting", namespace, name);
            Runtime.getRuntime().halt(1);
        }
    }
}
