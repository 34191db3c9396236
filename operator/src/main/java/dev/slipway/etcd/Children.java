package dev.slipway.etcd;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdMemberSpec;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.cloud.Instance;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Step;
import dev.slipway.kube.Json;
import dev.slipway.kube.Owners;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;

/** Builds the objects that a cluster makes. */
final class Children {
    private Children() {}

    /** With no owner reference, so that no garbage collector takes the keys or the endpoints from a running cluster. */
    static ObjectMeta unowned(EtcdCluster cluster, Key key) {
        return new ObjectMetaBuilder()
                .withNamespace(key.namespace())
                .withName(key.name())
                .addToLabels("app.kubernetes.io/managed-by", "slipway")
                .addToLabels(Names.ETCD_CLUSTER, Names.of(cluster))
                .addToAnnotations(Names.PARENT, cluster.asParent())
                .build();
    }

    static EtcdMember seat(EtcdCluster cluster, String name) {
        EtcdMember seat = new EtcdMember();
        seat.setMetadata(unowned(cluster, Key.of(cluster).sibling(name))
                .edit()
                .withOwnerReferences(Owners.controlledBy(cluster))
                .withFinalizers(Names.ETCD_FINALIZER)
                .build());
        seat.setSpec(new EtcdMemberSpec(Names.of(cluster), null, null, List.of()));
        return seat;
    }

    static Machine machine(Observation seen, Step.Launch step, String name, String revisionId) {
        EtcdCluster cluster = seen.family().cluster();
        Blueprint blueprint = requireNonNull(seen.blueprints().get(step.seat()));
        Duration lifetime = cluster.getSpec().certificates().lifetime();
        Instant now = seen.situation().now().truncatedTo(ChronoUnit.SECONDS);
        Instant expiry =
                Collections.min(List.of(now.plus(lifetime), seen.authority().expiry()));
        Host.Facts facts = new Host.Facts(
                blueprint.version().toString(),
                blueprint.quotaBytes(),
                now.plusSeconds(Duration.between(now, expiry).toSeconds() * 2 / 3),
                expiry);
        Machine machine = held(
                cluster, name, Json.edit(blueprint.spec(), MachineSpec.class, spec -> spec.put("zone", step.zone())));
        machine.setMetadata(machine.getMetadata()
                .edit()
                .withOwnerReferences(Owners.controlledBy(seen.family().seat(step.seat())))
                .addToAnnotations(Names.REVISION, revisionId)
                .addToAnnotations(Names.ETCD_FACTS, Json.write(facts))
                .build());
        return machine;
    }

    /** It finds its instance by the tags. What that was made with is not known, so it counts as out of date. */
    static Machine adopting(EtcdCluster cluster, Instance instance) {
        return held(
                cluster,
                Census.machineOf(instance),
                Json.edit(
                        Blueprint.machineSpec(cluster.getSpec(), null),
                        MachineSpec.class,
                        spec -> spec.remove("zone")));
    }

    private static Machine held(EtcdCluster cluster, String name, MachineSpec spec) {
        Machine machine = new Machine();
        machine.setMetadata(unowned(cluster, Key.of(cluster).sibling(name))
                .edit()
                .addToLabels(Names.ETCD_MEMBER, Host.seatOf(name))
                .addToAnnotations(Names.ETCD_HOOK, cluster.asParent())
                .withFinalizers(Names.MACHINE_FINALIZER)
                .build());
        machine.setSpec(spec);
        return machine;
    }
}
