package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdMemberStatus;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Rest;
import dev.slipway.kube.Controller;
import dev.slipway.kube.MergePatch;
import java.time.Duration;

/** Looks after the EtcdMembers that no cluster does. All others are their cluster's, so that it has one planner. */
public final class EtcdMemberController implements Controller {
    private static final Duration NOW_AND_THEN = Duration.ofMinutes(10);

    private final EtcdSurroundings world;

    public EtcdMemberController(EtcdSurroundings world) {
        this.world = world;
        world.clusters().onChange(cluster -> {
            if (world.clusters().get(Key.of(cluster)).isEmpty()) {
                world.members().all().stream()
                        .filter(member -> member.clusterKey().equals(Key.of(cluster)))
                        .forEach(member -> world.members().wake(Key.of(member)));
            }
        });
    }

    @Override
    public Duration reconcile(Key key) {
        EtcdMember member = world.members().get(key).orElse(null);
        if (member == null) {
            return NOW_AND_THEN;
        }
        Key clusterKey = member.clusterKey();
        EtcdCluster cluster = world.clusters().get(clusterKey).orElse(null);
        boolean planned = cluster != null
                && cluster.getSpec().mode() != EtcdClusterSpec.Membership.EXTERNAL
                && !cluster.isMarkedForDeletion();
        if (member.isMarkedForDeletion()
                && member.hasFinalizer(Names.ETCD_FINALIZER)
                && !planned
                && !hasMachine(member)) {
            world.members().patch(member, new MergePatch().removeFinalizer(member, Names.ETCD_FINALIZER));
            return NOW_AND_THEN;
        }
        if (cluster == null) {
            Verdict verdict = Verdict.stalled(
                    "ClusterNotFound",
                    "spec.etcdClusterName: EtcdCluster " + clusterKey
                            + " does not exist; create it, or correct the name");
            EtcdMemberStatus status =
                    ClusterReporter.unseen(member, verdict, world.clock().instant());
            if (!status.equals(member.getStatus())) {
                world.members().writeStatus(member, status);
            }
        }
        return member.isMarkedForDeletion() ? Rest.SOON : NOW_AND_THEN;
    }

    private boolean hasMachine(EtcdMember member) {
        return world.machines().all().stream()
                .anyMatch(machine -> Family.clusterOf(machine)
                                .filter(member.clusterKey()::equals)
                                .isPresent()
                        && Host.seatOf(Names.of(machine)).equals(Names.of(member)));
    }
}
