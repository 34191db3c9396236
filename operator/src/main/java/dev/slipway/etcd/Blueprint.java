package dev.slipway.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.CapacityType;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.EtcdMemberSpec;
import dev.slipway.api.EtcdVersion;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.MachineSpec;
import dev.slipway.bootstrap.Defaults;
import dev.slipway.etcd.plan.Seat;
import dev.slipway.kube.Json;
import dev.slipway.nodeclass.Revision;
import dev.slipway.pki.Digests;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a seat's next Machine is made from. */
record Blueprint(MachineSpec spec, Revision revision, EtcdVersion version, long quotaBytes) {
    static final String TEMPLATE = "spec.template.spec";

    /** @param seat null for the template alone */
    static MachineSpec machineSpec(EtcdClusterSpec cluster, @Nullable EtcdMemberSpec seat) {
        return Json.edit(cluster.machine(), MachineSpec.class, spec -> {
            spec.remove("providerID");
            spec.set(
                    "role",
                    Json.tree(cluster.controlPlane() == null ? MachineSpec.Role.ETCD : MachineSpec.Role.CONTROL_PLANE));
            spec.putIfAbsent("capacityType", Json.tree(CapacityType.ON_DEMAND));
            if (seat != null) {
                ObjectNode own = (ObjectNode) Json.tree(seat);
                spec.setAll(own.retain("zone", "nodeClassName", "instanceTypes"));
            }
        });
    }

    /**
     * @param version the spec's, or the one that runs while that is refused
     * @param quotaBytes likewise
     * @throws InvalidInputException for flags that etcd may not be given
     */
    static Blueprint of(
            EtcdCluster owner,
            MachineSpec spec,
            Revision plain,
            EtcdVersion version,
            long quotaBytes,
            Keyring.Keys keys) {
        EtcdClusterSpec cluster = owner.getSpec();
        // These replace machines, so as in RevisionHash, a field that is absent adds nothing.
        Map<String, String> inputs = new TreeMap<>();
        inputs.put("version", version.toString());
        inputs.put("authority", Digests.sha256Hex(keys.authority().certificate().getBytes(UTF_8)));
        cluster.args().forEach((name, value) -> inputs.put("args." + name, value));
        if (quotaBytes == cluster.quotaBytes()
                ? cluster.quota() != null
                : quotaBytes != EtcdClusterSpec.DEFAULT_QUOTA_BYTES) {
            inputs.put("quota", Long.toString(quotaBytes));
        }
        if (cluster.certificates().certificateLifetime() != null) {
            inputs.put(
                    "certificateLifetime",
                    Long.toString(cluster.certificates().lifetime().toSeconds()));
        }
        Revision revision = plain.extend(EtcdBoot.additions(cluster, plain.spec(), version, quotaBytes), inputs);
        return new Blueprint(
                spec, keys.tenant() == null ? revision : keys.tenant().extend(revision, owner), version, quotaBytes);
    }

    /** @throws InvalidInputException for a zone that the class has no subnet in */
    Seat.Order order(EtcdClusterSpec cluster) {
        List<String> offered = revision.resolved().zones();
        List<String> chosen = spec.zone() == null ? cluster.zones() : List.of(spec.zone());
        for (String zone : chosen) {
            if (!offered.contains(zone)) {
                throw new InvalidInputException(
                        spec.zone() == null ? "spec.zones" : "zone",
                        "NodeClass " + spec.nodeClassName() + " has no subnet in " + zone + "; use one of "
                                + String.join(", ", offered));
            }
        }
        return new Seat.Order(
                Revision.inputsOf(revision.id()),
                chosen.isEmpty() ? offered : chosen,
                !chosen.isEmpty(),
                Defaults.improvements(revision.spec(), spec.hasNode()));
    }
}
