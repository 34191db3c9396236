package dev.slipway.sim;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.JsonPatch;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.target.BootstrapApi;
import dev.slipway.target.BootstrapToken;
import dev.slipway.target.ClusterInfo;
import dev.slipway.target.Discovery;
import dev.slipway.target.ManifestApplier;
import dev.slipway.target.Nodes;
import dev.slipway.target.Target;
import dev.slipway.target.Workloads;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.zjsonpatch.JsonPatchException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An in-memory cluster for nodes to join. */
public final class MemoryCluster implements Discovery, Nodes, BootstrapApi, Workloads, ManifestApplier, ConfigObjects {
    public final Table<Node> nodes;
    public final Table<CertificateSigningRequest> requests;
    public final Table<Secret> secrets;
    public final Table<ConfigMap> configMaps;
    public final Map<String, Token> tokens = new HashMap<>();
    public String server = "https://api.example:6443";
    public String version = "1.34.3";
    public final Table<Pod> pods;
    public String caPem = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    public String evictionRefusal;

    /** The pods that a budget keeps from being evicted just now. */
    public Predicate<Pod> guarded = pod -> false;

    public boolean autoApproves;
    public boolean autoApprovesHandoffTokens;
    public final List<Service> loadBalancers = new ArrayList<>();
    public int executorCalls;

    /** Only for one of the {@link RemoteClusters}. */
    public boolean reachable = true;

    public final List<String> applied = new ArrayList<>();

    /** The calls that are answered with {@link #forbiddenCode}. */
    public Set<String> forbidden = Set.of();

    public int forbiddenCode = 403;

    final Table<Service> services;
    final Table<EndpointSlice> slices;

    private final Effects effects;

    public record Token(String bearer, Instant expiry) {}

    MemoryCluster(Effects effects, InstantSource clock) {
        this.effects = effects;
        nodes = new Table<>(Node.class, clock);
        pods = new Table<>(Pod.class, clock);
        requests = new Table<>(CertificateSigningRequest.class, clock);
        secrets = new Table<>(Secret.class, clock);
        configMaps = new Table<>(ConfigMap.class, clock);
        services = new Table<>(Service.class, clock);
        slices = new Table<>(EndpointSlice.class, clock);
    }

    Target connect(Executor executor) {

        return new Target(this, this, this, this, this, call -> {
            executorCalls++;
            executor.execute(call);
        });
    }

    @Override
    public ClusterInfo info() {
        return new ClusterInfo(server, caPem, List.of("10.96.0.10"), "cluster.local", KubernetesVersion.parse(version));
    }

    @Override
    public Optional<Node> named(String name) {
        return effects.watch(nodes).find(new Key(null, name));
    }

    @Override
    public List<Node> all() {
        return effects.watch(nodes).all();
    }

    @Override
    public Optional<Node> live(String name) {
        effects.faults.beforeRead();
        return nodes.find(name);
    }

    @Override
    public List<Node> withProviderIdSuffixOf(String providerId) {
        return all().stream()
                .filter(node -> node.getSpec().getProviderID() != null
                        && Nodes.providerIdSuffix(node.getSpec().getProviderID())
                                .equals(Nodes.providerIdSuffix(providerId)))
                .toList();
    }

    @Override
    public void onChange(Consumer<Node> listener) {
        effects.watch(nodes).listeners.add(listener);
    }

    @Override
    public void patch(Node seen, JsonPatch patch) {
        requireAllowed("patch Node");
        effects.watch(nodes)
                .remember(effects.perform(
                        "patch Node", () -> nodes.rewrite(Key.of(seen), node -> patched(node, patch))));
    }

    @Override
    public void patchStatus(Node seen, JsonPatch patch) {
        requireAllowed("patch Node status");
        patch(seen, patch);
    }

    @Override
    public LoadBalancers loadBalancers() {
        return LoadBalancers.of(loadBalancers);
    }

    @Override
    public void delete(Node seen) {
        effects.run("delete Node", () -> nodes.delete(Key.of(seen)));
    }

    @Override
    public void putToken(BootstrapToken token, Instant expiry, Key machine) {
        ifAllowed("put token", () -> tokens.put(token.id(), new Token(token.bearer(), expiry)));
    }

    @Override
    public void putHandoffToken(BootstrapToken token, Instant expiry, Key machine) {
        effects.run("put handoff token", () -> tokens.put(token.id(), new Token(token.bearer(), expiry)));
    }

    @Override
    public void revokeToken(String tokenId) {
        ifAllowed("revoke token", () -> tokens.remove(tokenId));
    }

    @Override
    public boolean autoApproves() {
        return autoApproves;
    }

    @Override
    public boolean autoApprovesHandoffTokens() {
        return autoApprovesHandoffTokens;
    }

    @Override
    public List<CertificateSigningRequest> requestsBy(String username) {
        return effects.watch(requests).all().stream()
                .filter(request -> request.getSpec().getUsername().equals(username))
                .toList();
    }

    @Override
    public void onRequest(Consumer<CertificateSigningRequest> listener) {
        effects.watch(requests).listeners.add(listener);
    }

    @Override
    public void approve(CertificateSigningRequest request, String why) {
        decide("approve", request, "Approved");
    }

    @Override
    public void deny(CertificateSigningRequest request, String why) {
        decide("deny", request, "Denied");
    }

    @Override
    public List<Pod> podsOn(String nodeName) {
        requireAllowed("list pods");
        return pods.all().stream()
                .filter(pod -> pod.getSpec().getNodeName().equals(nodeName))
                .toList();
    }

    @Override
    public Optional<String> evict(Pod pod) {
        return effects.perform("evict", () -> {
            String refusal = guarded.test(pod) ? "a budget" : evictionRefusal;
            if (refusal == null) {
                pods.delete(Key.of(pod));
            }
            return Optional.ofNullable(refusal);
        });
    }

    @Override
    public List<String> attachedVolumes(String nodeName, List<Pod> staying) {
        return List.of();
    }

    /** Of all that is applied, only the ConfigMaps become objects. */
    @Override
    public void apply(String manifest) {
        effects.run("apply", () -> {
            applied.add(manifest);
            Stream.of(manifest.split("(?m)^---$", -1))
                    .filter(document -> !document.isBlank())
                    .map(document -> Yaml.read(JsonNode.class, document))
                    .filter(object ->
                            object != null && object.path("kind").asText().equals("ConfigMap"))
                    .map(object -> Yaml.SERIALIZATION.convertValue(object, ConfigMap.class))
                    .forEach(map -> {
                        configMaps.find(Key.of(map)).ifPresent(old -> configMaps.delete(Key.of(old)));
                        configMaps.create(map);
                    });
        });
    }

    @Override
    public Optional<ConfigMap> configMap(Key key) {
        return get(ConfigMap.class, key);
    }

    @Override
    public <T extends HasMetadata> Optional<T> get(Class<T> type, Key key) {
        return table(type).find(key).map(type::cast);
    }

    @Override
    public void create(HasMetadata object) {
        effects.run("create " + object.getKind(), () -> table(object.getClass()).create(object));
    }

    @Override
    public boolean createIfAbsent(Secret secret) {
        return effects.perform(
                "create Secret", () -> secrets.find(Key.of(secret)).isEmpty() && secrets.create(secret) != null);
    }

    @Override
    public void patch(HasMetadata seen, MergePatch patch) {
        ifAllowed("patch " + seen.getKind(), () -> table(seen.getClass()).merge(Key.of(seen), patch.lockedTo(seen)));
    }

    @Override
    public void delete(HasMetadata seen) {
        effects.run("delete " + seen.getKind(), () -> table(seen.getClass()).delete(Key.of(seen)));
    }

    @Override
    public void deleteSecret(Key key) {
        ifAllowed("delete Secret", () -> secrets.delete(key));
    }

    @SuppressWarnings("unchecked")
    private Table<HasMetadata> table(Class<?> type) {
        return (Table<HasMetadata>) Stream.<Table<?>>of(secrets, configMaps, services, slices)
                .filter(table -> table.type == type)
                .findFirst()
                .orElseThrow();
    }

    private void decide(String what, CertificateSigningRequest request, String decision) {
        effects.watch(requests)
                .remember(effects.perform(
                        what,
                        () -> requests.update(Key.of(request), copy -> CertificateRequests.decided(copy, decision))));
    }

    private static ObjectNode patched(ObjectNode node, JsonPatch patch) {
        try {
            return Yaml.patched(node, patch);
        } catch (JsonPatchException e) {
            throw new StaleException(e.getMessage());
        }
    }

    private void ifAllowed(String what, Runnable effect) {
        requireAllowed(what);
        effects.run(what, effect);
    }

    private void requireAllowed(String what) {
        if (forbidden.contains(what)) {
            throw new KubernetesClientException(new StatusBuilder()
                    .withCode(forbiddenCode)
                    .withMessage(what + " is forbidden")
                    .build());
        }
    }
}
