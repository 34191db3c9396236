package dev.slipway.target;

import dev.slipway.kube.JsonPatch;
import dev.slipway.kube.Mirror;
import dev.slipway.kube.Recent;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.WatchProbe;
import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

final class ApiNodes implements Nodes {
    private final KubernetesClient client;
    private final Mirror<Node> mirror;
    /** UIDs of Nodes deleted here, hidden until the watch has caught up. */
    private final Recent<String, Boolean> deleted = new Recent<>(2048);

    ApiNodes(KubernetesClient client, WatchProbe probe) {
        this.client = client;
        this.mirror = new Mirror<>(
                client.nodes(),
                node -> node.getSpec().getProviderID() == null
                        ? null
                        : Nodes.tail(node.getSpec().getProviderID()),
                probe);
    }

    CompletableFuture<Void> start() {
        return mirror.start();
    }

    @Override
    public Optional<Node> named(String name) {
        return mirror.get(name).filter(this::exists);
    }

    @Override
    public List<Node> all() {
        return mirror.all().stream().filter(this::exists).toList();
    }

    @Override
    public Optional<Node> live(String name) {
        return Optional.ofNullable(client.nodes().withName(name).get());
    }

    @Override
    public List<Node> resembling(String providerId) {
        return mirror.byIndex(Nodes.tail(providerId)).stream()
                .filter(this::exists)
                .toList();
    }

    @Override
    public void onChange(Consumer<Node> listener) {
        mirror.onChange(listener);
    }

    @Override
    public void patch(Node seen, JsonPatch patch) {
        mirror.write(() -> client.nodes().resource(seen).patch(PatchContext.of(PatchType.JSON), patch.toString()));
    }

    @Override
    public void delete(Node seen) {
        var options = new DeleteOptionsBuilder()
                .withNewPreconditions(null, seen.getMetadata().getUid())
                .build();
        StaleException.guard(
                () -> client.raw("/api/v1/nodes/" + seen.getMetadata().getName(), "DELETE", options));
        deleted.put(seen.getMetadata().getUid(), true);
    }

    private boolean exists(Node node) {
        return deleted.get(node.getMetadata().getUid()).isEmpty();
    }
}
