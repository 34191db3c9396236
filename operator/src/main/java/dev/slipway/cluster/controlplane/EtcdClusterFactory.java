package dev.slipway.cluster.controlplane;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterEtcd;
import dev.slipway.api.ClusterSpec;
import dev.slipway.api.ControlPlaneSettings;
import dev.slipway.api.ControlPlaneSpec;
import dev.slipway.api.EndpointSpec;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.Key;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.Taint;
import dev.slipway.etcd.plan.Upgrades;
import dev.slipway.kube.Json;
import dev.slipway.node.drain.Cordon;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds a Cluster's EtcdCluster, whose spec holds the last edit of the Cluster that was accepted. */
public final class EtcdClusterFactory {
    public static final String ROLE = "node-role.kubernetes.io/control-plane";

    private EtcdClusterFactory() {}

    /** It has no owner reference, or the garbage collector would delete it before the workers, even if protected. */
    public static EtcdCluster of(Cluster cluster) {
        EtcdCluster etcd = new EtcdCluster();
        etcd.setMetadata(childMetadata(cluster, Key.of(cluster)));
        etcd.getMetadata().setFinalizers(List.of(Names.ETCD_FINALIZER));
        Optional.ofNullable(Names.annotation(cluster, Upgrades.ALLOW_VERSION))
                .ifPresent(allowed -> etcd.getMetadata().getAnnotations().put(Upgrades.ALLOW_VERSION, allowed));
        etcd.setSpec(spec(cluster));
        return etcd;
    }

    public static ObjectMeta childMetadata(Cluster cluster, Key key) {
        return new ObjectMetaBuilder()
                .withNamespace(key.namespace())
                .withName(key.name())
                .addToLabels("app.kubernetes.io/managed-by", "slipway")
                .addToAnnotations(Names.PARENT, cluster.asParent())
                .build();
    }

    public static boolean isOwn(Cluster cluster, HasMetadata object) {
        return cluster.asParent().equals(Names.annotation(object, Names.PARENT));
    }

    /** The EtcdCluster stays protected until the Cluster's deletion has removed the workers. */
    public static EtcdClusterSpec spec(Cluster cluster) {
        ClusterSpec spec = cluster.getSpec();
        ControlPlaneSpec plane = spec.controlPlaneOrThrow();
        ClusterEtcd etcd = spec.etcdOrThrow();
        // Leaving out the usual port means that an upgrade of Slipway edits almost no EtcdCluster.
        Integer port = Optional.ofNullable(plane.endpoint().port())
                .filter(given -> given != EndpointSpec.MACHINE_PORT)
                .orElse(null);
        return new EtcdClusterSpec(
                EtcdClusterSpec.Membership.MANAGED,
                plane.replicasOrDefault(),
                etcd.version(),
                new EtcdClusterSpec.Template(machine(cluster)),
                plane.zones(),
                etcd.quota(),
                etcd.args(),
                new EtcdClusterSpec.Pki(etcd.caSecretName(), spec.pkiOrDefault().certificateLifetime()),
                plane.repair(),
                etcd.backup(),
                etcd.initialSnapshot(),
                null,
                true,
                new ControlPlaneSettings(
                        Stream.concat(Stream.of(plane.endpoint().host()), plane.certificateNames().stream())
                                .toList(),
                        port,
                        plane.endpoint().virtualIP(),
                        plane.apiServer(),
                        plane.controllerManager(),
                        plane.scheduler(),
                        spec.networkOrDefault(),
                        spec.pkiOrDefault().secretName()));
    }

    /** Renames the EtcdCluster's fields in a text to those that the user wrote. */
    public static String inClusterTerms(String text) {
        return text.replace("spec.controlPlane.pkiSecretName", "spec.pki.secretName")
                .replace("spec.pki.caSecretName", "spec.etcd.caSecretName")
                .replaceAll("\\bspec\\.(template|zones|repair)\\b", "spec.controlPlane.$1")
                .replaceAll("\\bspec\\.(version|quota|args|backup|initialSnapshot)\\b", "spec.etcd.$1");
    }

    private static MachineSpec machine(Cluster cluster) {
        MachineSpec given = cluster.getSpec().controlPlaneOrThrow().template().spec();
        return Json.edit(given, MachineSpec.class, spec -> {
            spec.put("clusterName", Names.of(cluster))
                    .put(
                            "kubernetesVersion",
                            cluster.getSpec().kubernetesVersionParsed().toString());
            // No LoadBalancer Service may send traffic to a machine that runs no pods.
            spec.withObjectProperty("nodeLabels").put(ROLE, "").put(Cordon.EXCLUDED, "");
            if (given.taints().stream().noneMatch(taint -> taint.key().equals(ROLE))) {
                spec.withArrayProperty("taints").add(Json.tree(new Taint(ROLE, null, Taint.Effect.NO_SCHEDULE)));
            }
        });
    }
}
