package dev.slipway.cli.recover;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Host;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.local.LocalOperator;
import dev.slipway.cli.move.ApiObjects;
import dev.slipway.cli.move.Holds;
import dev.slipway.cli.move.ObjectTransfer;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.etcd.backup.ObjectBackups;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.kube.hold.Hold;
import dev.slipway.kube.hold.HoldLease;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Puts a cluster's objects into a management cluster that succeeds a lost one. No machine is touched. */
record NewManagementCluster(Recovery recovery, KubernetesClient client) {
    private static final Duration STOPS_WITHIN = Duration.ofMinutes(2);

    void run() {
        Key cluster = recovery.state().cluster();
        if (recovery.newestObjects().selfManaged()) {
            throw new CommandException(cluster + " manages itself, and two operators must never act on it. If it is"
                    + " down, use --kubeconfig-out instead; to hand it to another cluster, use slipway move");
        }
        recovery.requireNoCheckpointBut(none -> false);
        Holds holds = new Holds(client, cluster.namespace());
        requireOperator(holds);
        boolean unfinished = holds.current()
                .filter(hold -> hold.isFor(Recovery.HOLD) && cluster.name().equals(hold.peer()))
                .isPresent();
        if (!unfinished && isThereAlready()) {
            recovery.state().erase();
            recovery.out()
                    .println("That cluster has the objects of " + cluster + " already, and they are no older than "
                            + recovery.manifest().path() + ". Nothing was changed.");
            return;
        }
        ObjectSet set;
        try {
            set = read();
        } finally {
            recovery.state().erase();
        }
        ObjectTransfer transfer = new ObjectTransfer(client);
        // Other clusters there may depend on these, and would roll their machines for an older version.
        ObjectSet kept = transfer.conflicts(set.filter(NewManagementCluster::mayBeShared));
        explain(set, kept);
        recovery.confirmation().require(cluster.name(), recovery.out());

        recovery.say("[1/3] Holding the operator");
        Hold hold = holds.place(
                Recovery.HOLD,
                cluster.name(),
                "slipway recover is copying the objects of " + cluster.name() + " here; run it again",
                other -> false);
        if (!holds.awaitStopped(hold, STOPS_WITHIN)) {
            if (!unfinished) {
                holds.release(hold);
            }
            throw new CommandException("the operator has not stopped for the hold; see that it is running");
        }
        recovery.say("[2/3] Copying the objects");
        ObjectSet copied = set.filter(kept.names().negate());
        Set<String> parents =
                set.objects().stream().map(ObjectSet::describe).collect(Collectors.toCollection(HashSet::new));
        recovery.waits().retry("the objects to be copied", () -> {
            // A rollback leaves Machines that are gone. A pool that somebody has added since keeps its own.
            transfer.remove(ObjectSet.ofCluster(new ApiObjects(client), cluster, false)
                    .filter(set.names()
                            .negate()
                            .and(object -> parents.contains(Names.annotation(object, Names.PARENT)))));
            transfer.copy(copied);
            transfer.verify(copied);
            holds.release(hold);
        });
        recovery.say("[3/3] Waiting for the operator to report");
        recovery.awaitReady(client, set.all(Cluster.class).isEmpty() ? EtcdCluster.class : Cluster.class);
        recovery.say("The new management cluster manages " + cluster + ".");
    }

    private void requireOperator(Holds holds) {
        String wanted = recovery.state().installation();
        String namespace = recovery.state().cluster().namespace();
        String found = holds.read()
                .flatMap(HoldLease::operator)
                .map(HoldLease.Operator::installation)
                .orElse(null);
        if (!wanted.equals(found)) {
            throw new InvalidInputException(
                    "--to-kubeconfig",
                    (found == null
                                    ? "no operator there watches the namespace " + namespace
                                    : "the operator there is the installation " + found)
                            + "; install Slipway with the installation " + wanted + ", which the instances are tagged"
                            + " with, and the namespace " + namespace);
        }
    }

    private boolean isThereAlready() {
        Key cluster = recovery.state().cluster();
        EtcdCluster present = client.resources(EtcdCluster.class)
                .inNamespace(cluster.namespace())
                .withName(cluster.name())
                .get();
        if (present == null) {
            return false;
        }
        Optional<Instant> backedUpAt = ObjectBackups.backedUpAt(present);
        Optional<String> id = Ledger.of(present).map(Ledger::clusterID);
        if (backedUpAt.isEmpty()
                && id.isPresent()
                && !id.get().equals(recovery.manifest().lineage().clusterID())) {
            throw new CommandException("that cluster has another EtcdCluster " + cluster + ", with the cluster ID "
                    + id.get() + ". If it was built empty by mistake, delete it first");
        }
        return backedUpAt
                .filter(time -> !time.isBefore(recovery.manifest().takenAt()))
                .isPresent();
    }

    private ObjectSet read() {
        LocalCopy copy = recovery.load();
        try (var operator = LocalOperator.start(recovery.state(), recovery.local(), LocalOperator.Scope.NOTHING)) {
            new CurrentWorkers(copy, recovery.waits().progress()).adoptLateInstances(recovery.instances(operator));
        }
        copy.forgetConditions();
        copy.supersede(recovery.newestObjects());
        return copy.all();
    }

    private void explain(ObjectSet set, ObjectSet kept) {
        PrintWriter out = recovery.out();
        out.println("This puts " + recovery.state().cluster() + " into " + client.getMasterUrl() + ":");
        out.println("  - It copies " + set.objects().size() + " objects with "
                + set.all(Machine.class).size()
                + " Machines from " + recovery.manifest().path() + ". Edits made after "
                + recovery.manifest().takenAt() + " are lost.");
        kept.objects()
                .forEach(object -> out.println("  - " + ObjectSet.describe(object) + " differs there, and stays as it"
                        + " is. If that changes how machines are made, they are replaced in a rollout."));
        out.println(
                "  - THE OLD MANAGEMENT CLUSTER MUST NEVER RUN AGAIN, or two operators would act on these machines.");
    }

    private static boolean mayBeShared(HasMetadata object) {
        return ObjectSet.is(NodeClass.class, object)
                || ObjectSet.is(Host.class, object)
                || ObjectSet.isUsersConfig(object);
    }
}
