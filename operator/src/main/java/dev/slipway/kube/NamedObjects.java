package dev.slipway.kube;

import dev.slipway.api.Key;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;

/** Objects of any kind that are read by name from the API server, and never watched. */
public interface NamedObjects {
    <T extends HasMetadata> Optional<T> get(Class<T> type, Key key);

    /** @throws StaleException when one of that name exists */
    void create(HasMetadata object);

    /** @throws StaleException unless the object is still as {@code seen} */
    void patch(HasMetadata seen, MergePatch patch);

    void delete(HasMetadata seen);
}
