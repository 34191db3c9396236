package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.Situation;
import dev.slipway.etcd.plan.Urls;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.SecretTexts;
import dev.slipway.pki.Authority;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.discovery.v1.Endpoint;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointBuilder;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointPortBuilder;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSliceBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells clients where the voters are: in a Secret with a certificate, and behind a Service. */
final class Publisher {
    private final EtcdSurroundings world;

    /**
     * @param endpoints the voters' client URLs, without the one that is being removed
     * @param resting those that the Service should send nobody to for now
     */
    record Listing(
            String clusterId, List<String> endpoints, Set<String> resting, String authority, Duration lifetime) {}

    Publisher(EtcdSurroundings world) {
        this.world = world;
    }

    static List<String> endpoints(Ledger ledger) {
        return ledger.voters().stream()
                .filter(voter -> !ledger.isDoing(Ledger.Change.Kind.REMOVE, voter.machine()))
                .map(Ledger.Entry::clientUrl)
                .toList();
    }

    void publish(Observation seen, ClusterMemory memory) {
        Situation situation = seen.situation();
        Ledger ledger = situation.ledger();
        if (ledger.clusterID() == null || endpoints(ledger).isEmpty()) {
            return;
        }
        // Without a quorum in sight the fault may be the operator's, and clients keep every endpoint.
        Set<String> resting = ledger.voters().stream()
                .filter(voter ->
                        situation.survey().hasQuorum() && ledger.voters().size() > 1)
                .filter(voter -> !situation.survey().isHealthy(voter.id())
                        || ledger.isDoing(Ledger.Change.Kind.DEFRAGMENT, voter.machine()))
                .map(Ledger.Entry::clientUrl)
                .collect(Collectors.toSet());
        EtcdCluster cluster = seen.family().cluster();
        Listing listing = new Listing(
                ledger.clusterID(),
                endpoints(ledger),
                resting,
                seen.authority().certificate(),
                cluster.getSpec().certificates().lifetime());
        memory.published.get(listing, situation.now(), () -> {
            Instant expiry = secret(cluster, listing, seen.authority(), situation.now());
            service(cluster);
            slice(cluster, listing);
            return expiry;
        });
    }

    private Instant secret(EtcdCluster cluster, Listing listing, Authority authority, Instant now) {
        Secret existing = own(cluster, Secret.class, cluster.clientSecret()).orElse(null);
        Authority.Pair pair = Optional.ofNullable(existing)
                .map(secret -> new Authority.Pair(
                        Keyring.text(secret, Keyring.CERTIFICATE), Keyring.text(secret, Keyring.KEY)))
                .filter(held -> !held.key().isEmpty())
                .filter(held -> authority
                        .expiryOf(held.certificate())
                        .filter(expiry -> expiry.equals(authority.expiry())
                                || now.isBefore(expiry.minus(listing.lifetime().dividedBy(3))))
                        .isPresent())
                .orElseGet(() -> authority.issue(new Authority.Leaf(
                        cluster.clientSecret().name(), List.of(), now, now.plus(listing.lifetime()))));
        Map<String, String> data = SecretTexts.encode(Map.of(
                "ca.crt",
                listing.authority(),
                Keyring.CERTIFICATE,
                pair.certificate(),
                Keyring.KEY,
                pair.key(),
                "endpoints",
                String.join(",", listing.endpoints())));
        if (existing == null) {
            world.objects()
                    .create(new SecretBuilder()
                            .withMetadata(Children.unowned(cluster, cluster.clientSecret())
                                    .edit()
                                    .addToAnnotations(Names.ETCD_CLUSTER_ID, listing.clusterId())
                                    .build())
                            .withType("kubernetes.io/tls")
                            .withData(data)
                            .build());
        } else if (!existing.getData().entrySet().containsAll(data.entrySet())
                || !listing.clusterId().equals(Names.annotation(existing, Names.ETCD_CLUSTER_ID))) {
            world.objects()
                    .patch(
                            existing,
                            new MergePatch()
                                    .field("data", data)
                                    .annotation(Names.ETCD_CLUSTER_ID, listing.clusterId()));
        }
        return authority.expiryOf(pair.certificate()).orElseThrow();
    }

    private void service(EtcdCluster cluster) {
        if (own(cluster, Service.class, cluster.service()).isEmpty()) {
            world.objects()
                    .create(new ServiceBuilder()
                            .withMetadata(Children.unowned(cluster, cluster.service()))
                            .withNewSpec()
                            .addNewPort()
                            .withName("client")
                            .withPort(Urls.CLIENT_PORT)
                            .endPort()
                            .addNewPort()
                            .withName("metrics")
                            .withPort(Urls.METRICS_PORT)
                            .endPort()
                            .endSpec()
                            .build());
        }
    }

    private void slice(EtcdCluster cluster, Listing listing) {
        List<Endpoint> endpoints = listing.endpoints().stream()
                .map(url -> new EndpointBuilder()
                        .withAddresses(Urls.address(url))
                        .withNewConditions()
                        .withReady(!listing.resting().contains(url))
                        .endConditions()
                        .build())
                .toList();
        EndpointSlice existing =
                own(cluster, EndpointSlice.class, cluster.service()).orElse(null);
        if (existing == null) {
            world.objects()
                    .create(new EndpointSliceBuilder()
                            .withMetadata(Children.unowned(cluster, cluster.service())
                                    .edit()
                                    .addToLabels(
                                            "kubernetes.io/service-name",
                                            cluster.service().name())
                                    .addToLabels("endpointslice.kubernetes.io/managed-by", Names.GROUP)
                                    .build())
                            .withAddressType(
                                    Urls.address(listing.endpoints().get(0)).contains(":") ? "IPv6" : "IPv4")
                            .withPorts(
                                    new EndpointPortBuilder()
                                            .withName("client")
                                            .withPort(Urls.CLIENT_PORT)
                                            .build(),
                                    new EndpointPortBuilder()
                                            .withName("metrics")
                                            .withPort(Urls.METRICS_PORT)
                                            .build())
                            .withEndpoints(endpoints)
                            .build());
        } else if (!endpoints.equals(existing.getEndpoints())) {
            world.objects().patch(existing, new MergePatch().field("endpoints", endpoints));
        }
    }

    private <T extends HasMetadata> Optional<T> own(EtcdCluster cluster, Class<T> type, Key key) {
        Optional<T> found = world.objects().get(type, key);
        if (found.isPresent() && !cluster.isParentOf(found.get())) {
            throw new InvalidInputException(
                    HasMetadata.getKind(type) + " " + key.name(),
                    "is not this cluster's, and is in the way of its own; delete or rename it");
        }
        return found;
    }
}
