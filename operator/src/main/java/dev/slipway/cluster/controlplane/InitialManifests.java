package dev.slipway.cluster.controlplane;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterSpec;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Problem;
import dev.slipway.api.ReadyState;
import dev.slipway.cluster.ClusterContext;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.async.BackgroundCall;
import dev.slipway.target.ManifestApplier;
import dev.slipway.target.Target;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@link OwnManifests} current, and applies {@code spec.initialManifests} once. A ConfigMap in the new cluster records that,
 * so the record outlives the operator's own data and is rolled back by a restore.
 */
public final class InitialManifests {
    private static final Key RECORD = new Key("kube-system", "slipway-initialized");
    private static final Duration RECHECK = Duration.ofMinutes(1);

    private final ClusterContext context;
    private BackgroundCall<Boolean> call;
    private @Nullable String etcdId;

    public InitialManifests(ClusterContext context) {
        this.context = context;
        this.call = new BackgroundCall<>(context.clock());
    }

    public Optional<ReadyState> ensure(Cluster cluster, String currentEtcdId, Target target) {
        if (!currentEtcdId.equals(etcdId)) {
            etcdId = currentEtcdId;
            call = new BackgroundCall<>(context.clock());
        }
        BackgroundCall.State<Boolean> state = call.state();
        if (state.isDue(context.clock().instant(), RECHECK)) {
            call.start(
                    target.executor(),
                    () -> apply(cluster, target, state.result() != null),
                    () -> context.clusters().wake(Key.of(cluster)));
        }
        return state.result() == null ? Optional.of(explain(state.error())) : Optional.empty();
    }

    private static ReadyState explain(@Nullable RuntimeException error) {
        if (error instanceof InvalidInputException invalid) {
            return ReadyState.stalled("ManifestsRefused", Problem.describe(invalid.problems()));
        }
        return ReadyState.waiting(
                "Initializing",
                "waiting to apply the first objects"
                        + (error instanceof KubernetesClientException failure
                                ? ": " + ApiErrors.describe(failure)
                                : error == null ? "" : ": " + error));
    }

    private boolean apply(Cluster cluster, Target target, boolean initialized) {
        ManifestApplier manifests = target.manifests();
        OwnManifests.keep(target.discovery().info(), manifests);
        if (initialized || manifests.configMap(RECORD).isPresent()) {
            return true;
        }
        List<ClusterSpec.ManifestSource> sources = cluster.getSpec().initialManifests();
        for (int index = 0; index < sources.size(); index++) {
            String field = "spec.initialManifests[" + index + "]";
            String name = sources.get(index).configMapName();
            ConfigMap source = context.objects()
                    .configMap(Key.of(cluster).sibling(name))
                    .orElseThrow(() -> new InvalidInputException(
                            field, "ConfigMap " + name + " does not exist; create it, or correct the name"));
            new TreeMap<>(source.getData())
                    .forEach((key, text) -> apply(manifests, text, field + ": ConfigMap " + name + ", key " + key));
        }
        manifests.apply("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s}}"
                .formatted(RECORD.namespace(), RECORD.name()));
        return true;
    }

    private static void apply(ManifestApplier manifests, String text, String where) {
        try {
            manifests.apply(text);
        } catch (InvalidInputException e) {
            throw new InvalidInputException(where, Problem.describe(e.problems()));
        } catch (KubernetesClientException e) {
            if (ApiErrors.isRefusal(e)) {
                throw new InvalidInputException(where, ApiErrors.describe(e));
            }
            throw e;
        }
    }
}
