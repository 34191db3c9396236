package dev.slipway.cli.recover;

import dev.slipway.api.Cluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.create.Handover;
import dev.slipway.cli.create.Handover.Stage;
import dev.slipway.cli.create.HandoverFlags;
import dev.slipway.cli.install.OperatorManifests;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.cli.local.LocalOperator;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.move.ApiObjects;
import dev.slipway.cli.move.Holds;
import dev.slipway.cloud.CloudException;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.Json;
import dev.slipway.kube.hold.HoldLease;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The steps that bring back a cluster that manages itself. It has a checkpoint from when its old instances are off.
 *
 * @param imageNamed whether {@code --image} was given. SLIPWAY_IMAGE alone changes no operator that the cluster has
 */
record SelfManagedRecovery(
        Recovery recovery, RecoverFlags flags, HandoverFlags handoverFlags, boolean objectsNamed, boolean imageNamed) {
    /** In the checkpoint, the backup that is being restored. */
    static final String BACKUP = "backup";

    /** In the checkpoint until it has been compared with the restored data's, the time of the objects' backup. */
    private static final String OBJECTS_TAKEN_AT = "objectsTakenAt";

    /** In the checkpoint, the newest backup of the objects once the old operator could write no more. */
    private static final String NEWEST_OBJECTS = "newestObjects";

    private static final String INSTALLS_OPERATOR = "installsOperator";

    void run() {
        StateDirectory state = recovery.state();

        if (imageNamed) {
            var unused = handoverFlags.image();
        }
        if (Stage.of(state) == Stage.HANDED_OVER && !answers()) {
            // The cluster has had its objects since then, so this is a new disaster.
            state.erase();
        }
        recovery.requireNoCheckpointBut(begun -> begun.command().equals(Recovery.COMMAND));
        try (Handover handover = handover()) {
            if (state.checkpoint().isEmpty()) {
                begin(handover);
            } else {
                resume(handover);
            }
            while (handover.stage() == Stage.LOCAL) {
                try (var restore = new ControlPlaneRestore(recovery)) {
                    rebuild(restore, handover);
                }
            }
            handOver(handover);
        } catch (SupersededException e) {
            throw new CommandException(String.valueOf(e.getMessage()));
        } catch (CommandException | InvalidInputException | CloudException e) {
            if (state.checkpoint().isEmpty()) {
                throw e;
            }
            throw new CommandException(e.getMessage() + "\nThe recovery is unfinished. Run the same command again to"
                    + " carry on. The controllers' log is " + state.logFile());
        } finally {
            if (state.checkpoint().isEmpty()) {
                state.erase();
            }
        }
    }

    private Handover handover() {
        return new Handover(
                Handover.Purpose.RECOVER,
                recovery.state(),
                recovery.local(),
                handoverFlags,
                recovery.waits().progress());
    }

    private boolean answers() {
        try (Handover handover = handover()) {
            var unused = new Holds(handover.client(), recovery.state().cluster().namespace()).read();
            return true;
        } catch (CommandException | KubernetesClientException e) {
            return false;
        }
    }

    private void begin(Handover handover) {
        if (!recovery.newestObjects().selfManaged()) {
            throw new CommandException(
                    "another cluster manages " + recovery.state().cluster() + ", and two operators"
                            + " must never act on it. Restore it from there, as docs/runbooks/etcd-recovery.md says. If that"
                            + " management cluster is lost, use --to-kubeconfig");
        }
        step(recovery, 1, "Reading " + recovery.manifest().path() + ", and looking for survivors");
        LocalCopy copy = recovery.load();
        handover.requireKubeconfigWritable();
        List<String> unpaused = copy.prepareRestore();
        copy.giveUp(flags.giveUp);
        try (var restore = new ControlPlaneRestore(recovery)) {
            Checkpoint checkpoint = new Shutdown(recovery, flags, restore).run(unpaused);
            // Whoever names older objects does not want the newer ones.
            String takenAt = objectsNamed ? "" : recovery.manifest().takenAt().toString();
            recovery.state()
                    .save(checkpoint
                            .with(OBJECTS_TAKEN_AT, takenAt)
                            .with(NEWEST_OBJECTS, recovery.newestObjects().path()));
            rebuild(restore, handover);
        }
    }

    private void resume(Handover handover) {
        String begun = value(BACKUP);
        if (flags.backup != null && !flags.backup.replaceFirst("/$", "").equals(begun)) {
            throw new CommandException("the backup " + begun + " is being restored. To start again from another, first"
                    + " remove the directory " + recovery.state().path());
        }
        recovery.say("Carrying on with the restore of " + begun);
        if (handover.stage() != Stage.HANDED_OVER) {
            if (!recovery.newestObjects().path().equals(value(NEWEST_OBJECTS))) {
                throw new SupersededException("an operator has backed up the cluster's objects", recovery.state());
            }
            handover.requireKubeconfigWritable();
            recovery.copy().apply(recovery.additions());
            recovery.copy().giveUp(flags.giveUp);
            recovery.copy().forgetServers();
            try (var restore = new ControlPlaneRestore(recovery)) {
                restore.oldMachines().requireNoOtherRecovery(restore.look().instances());
            }
        }
    }

    private void rebuild(ControlPlaneRestore restore, Handover handover) {
        step(recovery, 4, "Building the control plane from the backup, and deleting the old instances");
        restore.rebuild();
        var unused = handover.stop(restore.operator());
    }

    private void handOver(Handover handover) {
        KubernetesClient client = handover.client();
        if (handover.stage() == Stage.STOPPED) {
            step(recovery, 5, "Writing " + handoverFlags.kubeconfig() + ", and waiting for the cluster's own operator");
            recovery.waits().retry("the restored objects", () -> readRestored(client));
            handover.install(value(INSTALLS_OPERATOR).isEmpty() ? null : operatorManifests(), List.of());
            handover.awaitOperator();
            updateWorkers(client);
        }
        step(recovery, 6, "Handing the objects and keys over to the cluster");
        Optional<String> expiry = recovery.state()
                .objects()
                .get(Cluster.class, recovery.state().cluster())
                .map(cluster -> cluster.getStatus().kubeconfigExpiresAt());
        handover.transfer();
        recovery.state().erase();
        step(recovery, 7, "Waiting for the cluster to report, and to back itself up");
        recovery.awaitReady(client, Cluster.class);
        handover.backUp();
        recovery.say("Cluster " + recovery.state().cluster().name() + " manages itself again. Apart from your identity"
                + " file, " + handoverFlags.kubeconfig() + " is the only key left here.");
        expiry.ifPresent(time -> recovery.say("It expires at " + time
                + ". In the last third of its life, get the renewed one with slipway kubeconfig."));
    }

    /** This comes before any write to the cluster, after which its objects no longer show what the backup had. */
    private void readRestored(KubernetesClient client) {
        DaemonSet operator = client.apps()
                .daemonSets()
                .inNamespace(OperatorManifests.NAMESPACE)
                .withName(OperatorManifests.NAME)
                .get();
        if (new Holds(client, recovery.state().cluster().namespace())
                .read()
                .flatMap(HoldLease::operator)
                .isEmpty()) {
            record(INSTALLS_OPERATOR, "true");
        } else if (!value(OBJECTS_TAKEN_AT).isEmpty()) {
            ObjectSet restored =
                    ObjectSet.ofCluster(new ApiObjects(client), recovery.state().cluster(), true);
            workers().takeIfNewer(restored, Instant.parse(value(OBJECTS_TAKEN_AT)));
            recovery.copy().apply(recovery.additions());
        }
        record(OBJECTS_TAKEN_AT, "");
        if (operator != null && imageNamed) {
            var patch = Json.object().arrayNode();
            patch.addObject()
                    .put("op", "replace")
                    .put("path", "/spec/template/spec/containers/0/image")
                    .put("value", handoverFlags.image());
            client.resource(operator)
                    .patch(
                            new PatchContext.Builder()
                                    .withPatchType(PatchType.JSON)
                                    .withFieldManager("helm")
                                    .build(),
                            patch.toString());
        }
    }

    private OperatorManifests operatorManifests() {
        recovery.say("  the backup is from before the operator ran, so it is installed now. If it needs Secrets in "
                + OperatorManifests.NAMESPACE + ", create them with " + handoverFlags.kubeconfig()
                + ", and run this again");
        return new OperatorManifests(
                recovery.state().installation(),
                List.of(recovery.state().cluster().namespace()),
                handoverFlags.image(),
                recovery.local().providers().arguments());
    }

    private void updateWorkers(KubernetesClient client) {
        try (var operator = LocalOperator.start(recovery.state(), recovery.local(), LocalOperator.Scope.NOTHING)) {
            workers().adoptLateInstances(recovery.instances(operator));
        }
        recovery.waits()
                .retry(
                        "the restored Nodes",
                        () -> workers()
                                .rebootThoseWithoutNodes(
                                        client.nodes().list().getItems(),
                                        recovery.waits().clock().instant()));
        recovery.copy().supersede(recovery.newestObjects());
    }

    private CurrentWorkers workers() {
        return new CurrentWorkers(recovery.copy(), recovery.waits().progress());
    }

    private String value(String name) {
        return recovery.state().checkpoint().flatMap(found -> found.value(name)).orElse("");
    }

    private void record(String name, String value) {
        recovery.state().save(recovery.state().checkpoint().orElseThrow().with(name, value));
    }

    static void step(Recovery recovery, int number, String title) {
        recovery.say("[" + number + "/7] " + title);
    }
}
