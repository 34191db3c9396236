package dev.slipway.cli.doctor;

import dev.slipway.api.Key;
import dev.slipway.cli.manifest.ReadOnlyObjects;
import dev.slipway.cli.plan.ManifestOverlay;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.client.ApiConfigObjects;
import dev.slipway.route.Route;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the checks find an object: in the files, or else in the management cluster.
 *
 * @param client null when there is no cluster to ask
 */
record Sources(ManifestOverlay files, @Nullable KubernetesClient client, Route route, Report report) {
    <T extends HasMetadata> Optional<T> find(Class<T> type, Key key) {
        return files.objects(type).stream()
                .filter(object -> Key.of(object).equals(key))
                .findFirst()
                .or(() -> live(type, key));
    }

    ConfigObjects configObjects() {
        return files.over(new ReadOnlyObjects(key -> live(ConfigMap.class, key), key -> live(Secret.class, key)));
    }

    /** A server may quote the credentials that it refuses, so the report hides each Secret that is read through this. */
    ConfigObjects credentials() {
        return new ReadOnlyObjects(configObjects()::configMap, key -> {
            Optional<Secret> secret = configObjects().secret(key);
            secret.map(CloudSecret::of).ifPresent(report::hide);
            return secret;
        });
    }

    private <T extends HasMetadata> Optional<T> live(Class<T> type, Key key) {
        return client == null ? Optional.empty() : new ApiConfigObjects(client).get(type, key);
    }
}
