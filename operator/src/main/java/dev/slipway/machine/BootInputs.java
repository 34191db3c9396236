package dev.slipway.machine;

import dev.slipway.api.Cluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Machine;
import dev.slipway.bootstrap.Join;
import dev.slipway.bootstrap.NodeInputs;
import dev.slipway.cloud.Connection;
import dev.slipway.handoff.Handoffs;
import dev.slipway.node.JoinTokens;
import dev.slipway.node.NodeLink;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.Revisions;
import dev.slipway.target.BootstrapToken;
import dev.slipway.target.ClusterInfo;
import java.util.List;

/** Gathers what a launch's user data and handoff are rendered from: its revision, its tokens and its cluster's address. */
final class BootInputs {
    private final Surroundings world;

    BootInputs(Surroundings world) {
        this.world = world;
    }

    NodeInputs of(Machine machine, Revisions.Stored stored, String launchId, Connection connection) {
        Revision revision = stored.revision();
        return new NodeInputs(
                revision.spec(),
                revision.resolved().image().architecture(),
                revision.spec().usesExternalCloudProvider()
                        ? null
                        : machine.getMetadata().getName(),
                world.clouds().account(connection).provider().guest(revision.spec()),
                revision.kubernetesVersion() == null
                        ? null
                        : kubelet(machine, stored, revision.kubernetesVersion(), launchId),
                revision.secrets(),
                world.handoffs().access(Handoffs.name(Key.of(machine), launchId), stored.key()),
                revision.additions());
    }

    private NodeInputs.Kubelet kubelet(Machine machine, Revisions.Stored stored, String version, String launchId) {
        return new NodeInputs.Kubelet(
                KubernetesVersion.parse(version),
                NodeLink.registrationTaints(stored.revision().startupTaints()),
                machine.getSpec().isWorker()
                        ? joinWith(JoinTokens.derive(stored.key(), launchId), machine)
                        : joinAsControlPlane(machine));
    }

    private Join joinWith(BootstrapToken token, Machine machine) {
        ClusterInfo cluster = world.target(machine).discovery().info();
        return new Join(
                cluster.server(), cluster.caPem(), token.bearer(), cluster.clusterDns(), cluster.clusterDomain());
    }

    private Join joinAsControlPlane(Machine machine) {
        Cluster cluster = Surroundings.clusterOf(machine)
                .flatMap(world.targets()::cluster)
                .filter(found -> found.getSpec().buildsControlPlane())
                .orElseThrow(() -> new InvalidInputException(
                        "spec.clusterName",
                        "must name a Cluster with spec.controlPlane; restore it, or delete this Machine"));
        return Join.withoutToken(List.of(cluster.dnsAddress()), cluster.dnsDomain());
    }
}
