package dev.slipway.cluster.objects;

import dev.slipway.api.Key;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Store;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Where an {@link ObjectSet} is read from. An object may be of its kind's class, or a GenericKubernetesResource. */
public interface ObjectSource {
    /** A source that may not list Secrets returns none. */
    List<HasMetadata> list(Class<? extends HasMetadata> kind, String namespace);

    Optional<HasMetadata> get(Class<? extends HasMetadata> kind, Key key);

    /** @param all returns a kind's objects in every namespace, as {@link Store#all} does */
    static ObjectSource of(
            Function<Class<? extends HasMetadata>, List<? extends HasMetadata>> all, ConfigObjects objects) {
        return new ObjectSource() {
            @Override
            public List<HasMetadata> list(Class<? extends HasMetadata> kind, String namespace) {
                return all.apply(kind).stream()
                        .filter(object -> namespace.equals(object.getMetadata().getNamespace()))
                        .map(HasMetadata.class::cast)
                        .toList();
            }

            @Override
            public Optional<HasMetadata> get(Class<? extends HasMetadata> kind, Key key) {
                return objects.get(kind, key).map(HasMetadata.class::cast);
            }
        };
    }
}
