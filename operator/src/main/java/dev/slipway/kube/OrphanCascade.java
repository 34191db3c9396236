package dev.slipway.kube;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells whether an object was deleted with {@code --cascade=orphan}.
 *
 * <p>Kubernetes says so with the finalizer {@code orphan}, but the garbage collector removes that within moments, often
 * before a controller has looked. First, though, it takes the owner reference off every dependent. So each object owns an
 * empty Secret, and that Secret without its owner is lasting evidence.
 */
public final class OrphanCascade {
    public static final String FINALIZER = "orphan";

    private static final Logger log = LoggerFactory.getLogger(OrphanCascade.class);
    private static final Duration RECHECK = Duration.ofMinutes(5);

    private final ConfigObjects objects;
    private final InstantSource clock;
    private final Cache<Key, Instant> checkedAt =
            CacheBuilder.newBuilder().maximumSize(4096).build();

    public OrphanCascade(ConfigObjects objects, InstantSource clock) {
        this.objects = objects;
        this.clock = clock;
    }

    /** Call this in every reconcile, before creating anything that a deletion would destroy. */
    public void prepare(HasMetadata owner) {
        Key key = markerOf(owner);
        Instant now = clock.instant();
        Instant last = checkedAt.getIfPresent(key);
        if (owner.isMarkedForDeletion() || (last != null && now.isBefore(last.plus(RECHECK)))) {
            return;
        }
        try {
            if (objects.secret(key).isEmpty()) {
                objects.create(new SecretBuilder()
                        .withNewMetadata()
                        .withNamespace(key.namespace())
                        .withName(key.name())
                        .addToLabels("app.kubernetes.io/managed-by", "slipway")
                        .withOwnerReferences(OwnerReferences.controlledBy(owner))
                        .endMetadata()
                        .build());
            }
        } catch (KubernetesClientException e) {
            // A quota on Secrets must not stop a repair.
            String why = ApiErrors.refusalOrThrow(e).message();
            log.warn("Secret {} was not made: {}", key, why);
        }
        checkedAt.put(key, now);
    }

    /** @param machines the Machines that would be orphaned */
    public boolean isRequested(HasMetadata owner, List<Machine> machines) {
        try {
            return owner.isMarkedForDeletion()
                    && (owner.hasFinalizer(FINALIZER)
                            || objects.secret(markerOf(owner))
                                    .filter(marker -> !marker.hasOwnerReferenceFor(owner))
                                    .isPresent());
        } catch (KubernetesClientException e) {
            // Deleting a namespace deletes its Machines, and also the RoleBinding that lets the operator read Secrets.
            if (ApiErrors.isRefusal(e) && machines.stream().allMatch(Machine::isMarkedForDeletion)) {
                return false;
            }
            throw e;
        }
    }

    /** Call this only once the owner's finalizer is removed. Until then, the next leader may need the evidence. */
    public void finish(HasMetadata owner) {
        objects.secret(markerOf(owner)).ifPresent(objects::delete);
    }

    public static Key markerOf(HasMetadata owner) {
        return Key.of(owner).sibling("slipway-cascade-" + owner.getMetadata().getUid());
    }
}
