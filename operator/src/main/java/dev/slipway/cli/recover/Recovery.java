package dev.slipway.cli.recover;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.StorageLocation;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.create.Waits;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.cli.local.Confirmation;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.LocalOperator;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.etcd.backup.Archive;
import dev.slipway.etcd.backup.BackupException;
import dev.slipway.etcd.backup.ObjectManifest;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Predicate;

/**
 * What both kinds of recovery work with.
 *
 * @param location where {@code archive} is
 * @param manifest the backup of the objects to start from
 * @param additions objects from files, which take precedence over the backup's
 */
record Recovery(
        Archive archive,
        StorageLocation location,
        String identity,
        ObjectManifest manifest,
        List<Manifest> additions,
        StateDirectory state,
        LocalFlags local,
        Confirmation confirmation,
        PrintWriter out,
        Waits waits) {
    static final String COMMAND = "recover";
    /** The purpose of this command's holds. */
    static final String HOLD = "Recover";

    LocalCopy copy() {
        return new LocalCopy(state.objects(), state.cluster());
    }

    void requireNoCheckpointBut(Predicate<Checkpoint> accepted) {
        state.checkpoint().filter(accepted.negate()).ifPresent(begun -> {
            throw new CommandException("slipway " + begun.command() + " has not finished with this cluster; run it"
                    + " again as before, or remove " + state.path() + " to give that up");
        });
    }

    /** Replaces whatever an earlier run left in the state directory. */
    LocalCopy load() {
        ObjectSet set = ObjectSet.parse(new String(open(), UTF_8))
                .filter(found -> found.objects().stream()
                        .allMatch(object -> state.cluster()
                                .namespace()
                                .equals(object.getMetadata().getNamespace())))
                .filter(found -> found.all(EtcdCluster.class).stream()
                        .map(Key::of)
                        .toList()
                        .equals(List.of(state.cluster())))
                .orElseThrow(() -> new CommandException(manifest.path() + " does not hold the objects of "
                        + state.cluster() + " as this release knows them; use a newer slipway, or other --objects"));
        state.erase();
        set.objects().forEach(state.objects()::put);
        copy().apply(additions);
        return copy();
    }

    private byte[] open() {
        try {
            return archive.objects().open(manifest, identity);
        } catch (BackupException e) {
            throw new CommandException("cannot open " + manifest.path() + ": " + e.getMessage()
                    + ". To start from an earlier backup of the objects, name it with --objects");
        }
    }

    /** Only this one says who manages the cluster now, whichever the user has chosen to start from. */
    ObjectManifest newestObjects() {
        return archive.objects().latest(manifest.lineage()).orElse(manifest);
    }

    CloudInstances instances(LocalOperator operator) {
        return new CloudInstances(
                operator.clouds(), state.objects(), state.cluster().namespace());
    }

    /** Waits for a Ready that the operator behind this client has written. */
    void awaitReady(KubernetesClient client, Class<? extends HasMetadata> kind) {
        Key key = state.cluster();
        waits.until("the operator to report on " + key.name(), () -> {
            List<HasMetadata> object = List.of(client.resources(kind)
                    .inNamespace(key.namespace())
                    .withName(key.name())
                    .require());
            return Waits.Observation.of(object, object);
        });
    }

    void say(String text) {
        waits.progress().step(text);
    }
}
