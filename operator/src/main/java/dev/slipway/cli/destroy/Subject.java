package dev.slipway.cli.destroy;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.stream.Stream;

/**
 * A cluster that is to be destroyed.
 *
 * @param remains see {@link Remains}
 * @param outliving what the user should know will stay, each as a sentence
 */
record Subject(
        Source source, String installation, Footprint footprint, List<HasMetadata> remains, List<String> outliving) {
    /** Where the knowledge of the cluster comes from. */
    enum Source {
        /** Its API server. */
        CLUSTER,
        /** Manifests, or the objects of a backup. */
        FILES,
        /** A create that never handed over, so that no other operator has acted. */
        CREATE,
        /** A recover that never handed over, and the manifests. */
        RECOVER,
        /** An earlier run of this command. */
        DESTROY;

        /** Whether a Host that records no claim may be claimed all the same. */
        boolean mayLackClaims() {
            return this == FILES || this == RECOVER;
        }
    }

    Key cluster() {
        return footprint.cluster();
    }

    static Stream<String> backupsOf(Cluster cluster) {
        return Stream.ofNullable(cluster.getSpec().etcdOrThrow().backup())
                .map(backup -> "The backups in " + backup.location().url() + ".");
    }

    /** The objects stay out, because some are credentials. */
    @Override
    public String toString() {
        return "Cluster " + cluster();
    }
}
