package dev.slipway.cli.create;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.ApiServerHealth;
import dev.slipway.api.Cluster;
import dev.slipway.api.Condition;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Host;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.create.Waits.Observation;
import dev.slipway.cli.local.LocalOperator;
import dev.slipway.cloud.hosts.ClaimRecord;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.target.ConnectionState;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Gives the local controllers the manifests of a control plane, and watches them build it. */
final class ControlPlaneBuild {
    /** One of AWS's load balancers can take five minutes to send traffic to its first member. */
    private static final Duration ENDPOINT_ANSWERS = Duration.ofMinutes(10);

    private final ClusterFiles files;
    private final LocalObjects objects;
    private final Waits waits;
    private final Instant began;

    ControlPlaneBuild(ClusterFiles files, LocalObjects objects, Waits waits) {
        this.files = files;
        this.objects = objects;
        this.waits = waits;
        this.began = waits.clock().instant();
    }

    /** Stores the manifests, with any edits since the last run. The controllers must not be running. */
    void applyFiles() {
        requireSameEndpoint();
        for (ObjectNode manifest : files.forControlPlane()) {
            Key key = files.key().sibling(manifest.at("/metadata/name").asText());
            ObjectNode stored = objects.get(manifest.path("kind").asText(), key).orElse(null);
            ClientSideApply.merge(stored, manifest).ifPresent(objects::put);
        }
        objects.list(NodeClass.class).stream()
                .filter(nodeClass -> nodeClass.getFinalizers().isEmpty())
                .forEach(this::removeUnlessInFiles);
        objects.list(Host.class).stream()
                .filter(host -> ClaimRecord.holding(host).isEmpty())
                .forEach(this::removeUnlessInFiles);
    }

    /** The cause may have been corrected outside the files, and etcd's planner would wait out the join timeout. */
    void deleteMachinesThatFailedToBoot() {
        objects.list(Machine.class).stream()
                .filter(machine -> ApiServerHealth.of(machine).isEmpty())
                .filter(machine -> ReadyState.of(machine.getStatus().conditions())
                        .filter(own -> own.state() == ReadyState.State.STALLED && own.is(Reason.BOOTSTRAP_FAILED))
                        .isPresent())
                .forEach(objects::delete);
    }

    void awaitEndpoint(LocalOperator operator) {
        waits.until("the first API server", () -> {
            ConnectionState connection = operator.targets().connectionState(files.key());
            Observation seen = observe();
            if (connection.isConnected()) {
                return new Observation(seen.shown(), null);
            }
            Instant longAgo = waits.clock().instant().minus(ENDPOINT_ANSWERS);
            if (began.isBefore(longAgo) && hasServedSince(longAgo)) {
                throw new CommandException("an API server serves, but not through the endpoint "
                        + files.endpoint() + " (" + connection.message()
                        + "); check the load balancer, and that this computer or --jump-host can reach it");
            }
            // The last run's Ready says nothing about this one's route.
            return seen.obstacle() == null ? Observation.waiting(seen.shown()) : seen;
        });
    }

    void awaitAllMachines() {
        waits.until("the control plane", this::observe);
    }

    private Observation observe() {
        // Each failure is followed by another machine, so no stall would last.
        Optional<Ledger.FailedJoin> failed = objects.get(EtcdCluster.class, files.key())
                .flatMap(Ledger::of)
                .map(Ledger::setback)
                .filter(last -> last.count() > 1 && last.at().isAfter(began));
        if (failed.isPresent()) {
            throw new CommandException(failed.get().count() + " machines in a row have failed to join. Machine "
                    + failed.get().machine() + ": " + failed.get().cause());
        }
        List<HasMetadata> awaited = new ArrayList<>(objects.list(Machine.class));
        awaited.addAll(objects.list(NodeClass.class));
        awaited.add(objects.get(Cluster.class, files.key()).orElseThrow());
        // A successor may be stalled only until a Machine that is on its way out has freed its Host or its quota.
        boolean isMakingRoom = objects.list(Machine.class).stream()
                .anyMatch(machine -> machine.isMarkedForDeletion()
                        && !Condition.isTrue(machine.getStatus().conditions(), Condition.STALLED));
        return isMakingRoom ? Observation.waiting(awaited) : Observation.of(awaited, awaited);
    }

    private boolean hasServedSince(Instant time) {
        return objects.list(Machine.class).stream()
                .filter(ApiServerHealth::serves)
                .flatMap(machine -> ApiServerHealth.of(machine).stream())
                .anyMatch(health -> health.since().isBefore(time));
    }

    private void removeUnlessInFiles(HasMetadata object) {
        if (files.known().objects(object.getClass()).stream().map(Key::of).noneMatch(Key.of(object)::equals)) {
            objects.remove(object.getKind(), Key.of(object));
        }
    }

    /** An API server would refuse this edit, because the machines' certificates name the endpoint. */
    private void requireSameEndpoint() {
        String wanted = files.endpoint();
        objects.get(Cluster.class, files.key())
                .map(stored -> stored.getSpec().controlPlaneOrThrow().endpoint().url())
                .filter(url -> !url.equals(wanted)
                        && objects.list(Machine.class).stream()
                                .anyMatch(machine -> machine.getSpec().providerID() != null))
                .ifPresent(url -> {
                    throw new InvalidInputException(
                            "spec.controlPlane.endpoint",
                            "machines have been launched for " + url + "; put that back, or destroy them first");
                });
    }
}
