package dev.slipway.cli.recover;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.EtcdRestoreSpec;
import dev.slipway.api.EtcdRestoreStatus;
import dev.slipway.api.Host;
import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.api.SnapshotSource;
import dev.slipway.cli.create.Waits;
import dev.slipway.cli.create.Waits.Observation;
import dev.slipway.cli.local.LocalOperator;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Instance;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.restore.plan.RestoreRecord;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs the real restore on this computer. The old cluster's operator wakes whenever its quorum returns, so the controllers
 * are let in by phases, and nothing but powering off happens until every old instance is off.
 */
final class ControlPlaneRestore implements AutoCloseable {
    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);

    private final LocalCopy copy;
    private final Waits waits;
    private final LocalOperator operator;
    private final CloudInstances instances;
    private final Survivors survivors;
    private final OldMachines oldMachines;
    private volatile Phase phase = Phase.LOOKING;
    private Instant lookedAt = Instant.EPOCH;

    private enum Phase {
        /** Nothing outside this computer is changed. */
        LOOKING,
        STOPPING,
        REBUILDING;

        boolean actsOn(HasMetadata object) {
            if (object instanceof NodeClass || object instanceof Host || object instanceof EtcdRestore) {
                return true;
            }
            return switch (this) {
                case LOOKING -> false;
                case STOPPING -> object instanceof Machine machine && OldMachines.isRetired(machine);
                case REBUILDING -> LocalOperator.Scope.CONTROL_PLANE.test(object);
            };
        }
    }

    ControlPlaneRestore(Recovery recovery) {
        copy = recovery.copy();
        waits = recovery.waits();
        operator = LocalOperator.start(recovery.state(), recovery.local(), object -> phase.actsOn(object));
        instances = recovery.instances(operator);
        survivors = new Survivors(copy, instances, recovery.local().route(), waits.clock());
        oldMachines = new OldMachines(copy, recovery.state(), operator.clouds(), waits.progress());
    }

    LocalOperator operator() {
        return operator;
    }

    Survivors survivors() {
        return survivors;
    }

    OldMachines oldMachines() {
        return oldMachines;
    }

    /** Waits for a listing, which Hosts give only once their servers have been asked. */
    OldMembers look() {
        var members = new AtomicReference<OldMembers>();
        until("a listing of the cluster's instances", () -> {
            members.set(survivors.look());
            return Observation.DONE;
        });
        return requireNonNull(members.get());
    }

    /** Returns once new machines can be launched, and the restore has read the whole snapshot and claimed the cluster. */
    void verify(SnapshotSource snapshot) {
        waits.until("the control plane's NodeClass", () -> {
            List<NodeClass> nodeClass = List.of(copy.controlPlaneClass());
            return Observation.of(nodeClass, nodeClass);
        });
        String replaces = Ledger.of(copy.etcd()).map(Ledger::clusterID).orElseThrow();
        EtcdRestore restore = new EtcdRestore();
        // Another name than any earlier restore's, or the cluster's record of that one would stand for this.
        String name =
                copy.cluster().name() + "-recover-" + waits.clock().instant().getEpochSecond();
        restore.setMetadata(new ObjectMetaBuilder()
                .withNamespace(copy.cluster().namespace())
                .withName(name)
                .build());
        restore.setSpec(new EtcdRestoreSpec(copy.cluster().name(), replaces, snapshot, true));
        copy.objects().create(restore);
        waits.until(
                "the backup to be verified",
                () -> RestoreRecord.of(copy.etcd())
                                .filter(record -> record.name().equals(name))
                                .isPresent()
                        ? Observation.DONE
                        : Observation.of(List.of(restore()), List.of(restore())));
    }

    /** @param guard sees the members again and again until all are off, and may throw to call the restore off */
    void stopOldMachines(Consumer<OldMembers> guard) {
        phase = Phase.STOPPING;
        until("the old instances to stop", () -> {
            if (isTimeToLook()) {
                boolean wasReset = !RestoreRecord.isStopping(copy.etcd());
                OldMembers members = survivors.look();
                guard.accept(members);
                if (!adopt(members.instances()) && wasReset && members.areAllOff()) {
                    return Observation.DONE;
                }
            }
            List<HasMetadata> shown = new ArrayList<>(oldMachines.retired());
            shown.add(restore());
            return Observation.of(shown, List.of(restore()));
        });
    }

    /** Call this only once the old instances are off. It returns when they are gone, and the Cluster is Ready. */
    void rebuild() {
        phase = Phase.REBUILDING;
        until("the restored control plane", () -> {
            List<HasMetadata> awaited = List.of(
                    restore(), copy.objects().get(Cluster.class, copy.cluster()).orElseThrow());
            List<HasMetadata> shown = new ArrayList<>(copy.controlPlane());
            shown.addAll(awaited);
            // In that phase it only repeats the Cluster's message.
            shown.removeIf(object -> object instanceof EtcdRestore restore
                    && restore.getStatus().phase() == EtcdRestoreStatus.Phase.RESTORING);
            Observation seen = Observation.of(shown, awaited);
            boolean unclaimed = ReadyState.of(copy.etcd().getStatus().conditions())
                    .filter(readyState -> readyState.is(Reason.UNCLAIMED_INSTANCES))
                    .isPresent();
            // A cloud's listings may lag, and so show an instance of the lost operator's only now.
            if ((unclaimed && isTimeToLook()) || seen.obstacle() == null) {
                adopt(instances.of(copy.etcd()));
            }
            if (restore().getStatus().phase() == EtcdRestoreStatus.Phase.COMPLETED) {
                oldMachines.retired().forEach(oldMachines::erase);
            }
            boolean makingRoom = oldMachines.freeAHostIfNeeded();

            boolean goesOn = seen.obstacle() == null ? !oldMachines.retired().isEmpty() : makingRoom;
            return goesOn ? new Observation(shown, ReadyState.waiting("", "")) : seen;
        });
    }

    private boolean adopt(List<Instance> listed) {
        return oldMachines.adopt(listed, restore().getSpec().replacesClusterID());
    }

    private EtcdRestore restore() {
        return copy.objects().list(EtcdRestore.class).get(0);
    }

    private boolean isTimeToLook() {
        Instant now = waits.clock().instant();
        boolean due = !now.isBefore(lookedAt.plus(LOOK_EVERY));
        lookedAt = due ? now : lookedAt;
        return due;
    }

    private void until(String what, Supplier<Observation> observer) {
        waits.until(what, () -> {
            try {
                return observer.get();
            } catch (CloudException e) {
                if (e.kind() == CloudException.Kind.CREDENTIALS || e.kind() == CloudException.Kind.CONFIGURATION) {
                    throw e;
                }
                String message = String.valueOf(e.getMessage());
                return e.kind() == CloudException.Kind.THROTTLED
                        ? Observation.waitingFor(Optional.of(message))
                        : new Observation(List.of(), Observation.stalled(message));
            }
        });
    }

    @Override
    public void close() {
        operator.close();
    }
}
