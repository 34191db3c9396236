package dev.slipway.nodeclass;

import dev.slipway.api.CapacityType;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.api.Taint;
import java.util.List;

/**
 * Everything that shapes an instance, with the image and versions resolved. It is stored and never changed, so it stays
 * launchable whatever becomes of its NodeClass.
 *
 * @param id {@code INPUTS-FLOATING}: see {@link RevisionHash}
 * @param spec the class, with ConfigMap content inline
 */
public record Revision(
        String id,
        NodeClassSpec spec,
        ResolvedClass resolved,
        String kubernetesVersion,
        List<String> instanceTypes,
        CapacityType capacityType,
        List<Taint> startupTaints) {

    /** @param inlined the class's spec with ConfigMap content inline */
    public static Revision of(
            MachineSpec machine,
            NodeClassSpec written,
            NodeClassSpec inlined,
            ResolvedClass resolved,
            KubernetesVersion version) {
        return new Revision(
                RevisionHash.inputs(machine, written) + "-"
                        + RevisionHash.floating(written, inlined, resolved, version),
                inlined,
                resolved,
                version.toString(),
                RevisionHash.instanceTypes(machine, written),
                RevisionHash.capacityType(machine, written),
                machine.startupTaints());
    }

    /** The half of an ID that only a user's edit changes. */
    public static String inputsOf(String id) {
        int dash = id.indexOf('-');
        return dash < 0 ? id : id.substring(0, dash);
    }
}
