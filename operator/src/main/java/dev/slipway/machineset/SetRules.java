package dev.slipway.machineset;

import dev.slipway.api.InvalidInputException;
import dev.slipway.api.KubeletLimits;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.Names;
import dev.slipway.api.Problem;
import dev.slipway.node.NodeRules;
import java.util.ArrayList;
import java.util.List;

/** Checks what a MachineSet's schema cannot. */
public final class SetRules {
    private SetRules() {}

    public static List<Problem> check(MachineSet set) {
        MachineSetSpec spec = set.getSpec();
        List<Problem> problems = new ArrayList<>(NodeRules.check(spec.template().spec(), "spec.template.spec"));
        problems.addAll(NodeRules.checkMetadata(
                spec.template().labels(), spec.template().annotations(), "spec.template.metadata"));
        for (int index = 0; index < spec.disrupting().windows().size(); index++) {
            try {
                Windows.schedule(spec.disrupting(), index);
            } catch (InvalidInputException e) {
                problems.addAll(e.problems());
            }
        }
        KubeletLimits.quantities(spec.rolling().gates().allocatable()).forEach((resource, least) -> {
            if (NodeChecks.amount(least).isEmpty()) {
                problems.add(new Problem(
                        "spec.rollout.readinessGates.allocatable[" + resource + "]",
                        "must be a quantity, such as 1, 500m or 4Gi"));
            }
        });
        String selected = Upkeep.selector(set)
                .getOrDefault(Names.MACHINE_SET, set.getMetadata().getName());
        if (!selected.equals(set.getMetadata().getName())) {
            problems.add(new Problem(
                    "spec.selector", "selects the Machines of MachineSet " + selected + "; remove the field"));
        }
        if (spec.rolling().after().contains(set.getMetadata().getName())) {
            problems.add(new Problem("spec.rollout.after", "names this MachineSet itself; remove that entry"));
        }
        return problems;
    }

    /** @param zones those in which the class can launch */
    static List<Problem> checkZones(MachineSetSpec spec, List<String> zones) {
        return spec.chosenZones().stream()
                .filter(zone -> !zones.contains(zone))
                .map(zone -> new Problem(
                        spec.zones().isEmpty() ? "spec.template.spec.zone" : "spec.zones",
                        "the class has no subnet that offers its instance types in " + zone + "; use "
                                + String.join(", ", zones)))
                .toList();
    }
}
