package dev.slipway.lab.e2e.support;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.ClusterGrpc;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.MemberListRequest;
import io.etcd.jetcd.api.RangeRequest;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.grpc.StatusRuntimeException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Reaches an EtcdCluster's members as an application would, with its client Secret as that changes. */
public final class EtcdClient implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final SharedIndexInformer<Secret> secret;
    private final Map<String, Tunnel> tunnels = new ConcurrentHashMap<>();

    EtcdClient(KubernetesClient kube, String secretName) {
        secret = kube.secrets().withName(secretName).inform();
    }

    /** The voters' addresses, by etcd's own word and as of now. Empty while no member has a quorum behind it. */
    public Optional<List<String>> voters() {
        for (String endpoint : endpoints()) {
            try {
                // After a linearizable read, this member has applied every change that was committed before.
                read(endpoint);
                return Optional.of(ClusterGrpc.newBlockingStub(tunnel(endpoint).channel())
                        .withDeadlineAfter(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                        .memberList(MemberListRequest.getDefaultInstance())
                        .getMembersList()
                        .stream()
                        .filter(member -> !member.getIsLearner())
                        .map(member -> URI.create(member.getPeerURLs(0)).getHost())
                        .toList());
            } catch (StatusRuntimeException e) {
                // The next one may answer.
            }
        }
        return Optional.empty();
    }

    /** Whether the member at this address serves a linearizable read. */
    public boolean serves(String address) {
        try {
            read("https://" + address + ":2379");
            return true;
        } catch (StatusRuntimeException e) {
            return false;
        }
    }

    /** Also opens the way to each, so that it is there when another fails. */
    List<String> endpoints() {
        List<String> endpoints = List.of(text("endpoints").split(","));
        endpoints.forEach(this::tunnel);
        return endpoints;
    }

    KVGrpc.KVBlockingStub keys(String endpoint, Duration within) {
        return KVGrpc.newBlockingStub(tunnel(endpoint).channel())
                .withDeadlineAfter(within.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        secret.close();
        tunnels.values().forEach(Tunnel::close);
    }

    private void read(String endpoint) {
        keys(endpoint, PATIENCE)
                .range(RangeRequest.newBuilder()
                        .setKey(ByteString.copyFromUtf8("any"))
                        .build());
    }

    private Tunnel tunnel(String endpoint) {
        return tunnels.computeIfAbsent(
                endpoint, unused -> new Tunnel(URI.create(endpoint), text("ca.crt"), text("tls.crt"), text("tls.key")));
    }

    private String text(String key) {
        return TestMachine.text(secret.getStore().list().get(0), key);
    }
}
