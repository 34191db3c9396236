package dev.slipway.target;

import dev.slipway.api.Key;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.util.Optional;

/** Puts objects of any kind into a cluster. */
public interface ManifestApplier {
    /**
     * Blocks while it applies each document in turn, server-side. An object that needs a namespace and names none goes into
     * {@code default}.
     *
     * @throws InvalidInputException before anything is applied, when a document is not an object
     */
    void apply(String yamlOrJson);

    /** Blocks while it asks the API server. */
    Optional<ConfigMap> configMap(Key key);
}
