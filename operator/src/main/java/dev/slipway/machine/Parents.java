package dev.slipway.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.kube.Store;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The objects that make Machines, as far as a Machine needs them: pausing a parent pauses its children. */
public final class Parents {
    private final Map<String, Store<?>> byKind = new ConcurrentHashMap<>();

    /** Call before the operator starts. */
    public Parents add(Class<? extends HasMetadata> kind, Store<?> store) {
        byKind.put(HasMetadata.getKind(kind), store);
        return this;
    }

    /** The nearest of the object's ancestors that is paused, as {@code KIND/NAME}. */
    Optional<String> pausing(HasMetadata object) {
        HasMetadata child = object;
        // No deeper than there are kinds, since an edited annotation could make a circle.
        for (int depth = 0; depth < byKind.size(); depth++) {
            String parent = requireNonNullElse(Names.annotation(child, Names.PARENT), "");
            int slash = parent.indexOf('/');
            Store<?> store = slash < 0 ? null : byKind.get(parent.substring(0, slash));
            HasMetadata found = store == null
                    ? null
                    : store.get(Key.of(object).sibling(parent.substring(slash + 1)))
                            .orElse(null);
            if (found == null) {
                return Optional.empty();
            }
            if (Names.isSet(found, Names.PAUSED)) {
                return Optional.of(parent);
            }
            child = found;
        }
        return Optional.empty();
    }
}
