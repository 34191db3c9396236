package dev.slipway.etcd.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.slipway.api.Cluster;
import dev.slipway.api.Machine;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Changes when a set of objects has changed in a way that a recovery would miss. Most of a status is observed again, so
 * it does not count. The digest is stored in the clear, so it covers no content that could be guessed from it.
 */
final class ObjectDigest {
    private ObjectDigest() {}

    static String of(List<HasMetadata> objects, boolean selfManaged) {
        Hasher hasher = Hashing.sha256().newHasher().putBoolean(selfManaged);
        objects.forEach(object -> hasher.putString(Json.write(facts(object)), UTF_8));
        return hasher.hash().toString();
    }

    private static List<@Nullable Object> facts(HasMetadata object) {
        ObjectMeta metadata = object.getMetadata();
        if (object instanceof Secret || object instanceof ConfigMap) {
            return Arrays.asList(metadata.getUid(), metadata.getResourceVersion());
        }
        Map<String, String> annotations = new TreeMap<>(metadata.getAnnotations());
        annotations.remove(ObjectBackups.BACKED_UP_AT);
        return Arrays.asList(
                metadata.getUid(),
                metadata.getGeneration(),
                metadata.getDeletionTimestamp(),
                metadata.getFinalizers(),
                new TreeMap<>(metadata.getLabels()),
                annotations,
                keptOnlyInStatus(object));
    }

    private static @Nullable Object keptOnlyInStatus(HasMetadata object) {
        if (object instanceof Machine machine) {
            return machine.getStatus().nodeRef();
        }
        return object instanceof Cluster cluster ? cluster.getStatus().kubernetesVersion() : null;
    }
}
