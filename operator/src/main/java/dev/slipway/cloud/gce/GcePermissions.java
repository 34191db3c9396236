package dev.slipway.cloud.gce;

import dev.slipway.api.GceSpec;
import dev.slipway.cloud.CloudException;
import java.util.ArrayList;
import java.util.List;

/** Asks IAM what the caller may do in the project, so that a missing permission shows before anything is launched. */
final class GcePermissions {
    /** The class has just been resolved with it. An answer without it comes from conditions that a project cannot meet. */
    private static final String KNOWN_TO_WORK = "compute.regions.get";

    /** Not those on images, subnetworks and service accounts, which may be granted there and not on the project. */
    private static final List<String> ALWAYS = List.of(
            "compute.disks.create",
            "compute.disks.delete",
            "compute.disks.setLabels",
            "compute.instances.create",
            "compute.instances.delete",
            "compute.instances.get",
            "compute.instances.setLabels",
            "compute.instances.setMetadata",
            "compute.zoneOperations.get");

    private GcePermissions() {}

    static void require(GceClient gce, GceSpec block) {
        List<String> asked = new ArrayList<>(ALWAYS);
        if (!block.networkTags().isEmpty()) {
            asked.add("compute.instances.setTags");
        }
        if (block.serviceAccount() != null) {
            asked.add("compute.instances.setServiceAccount");
        }
        asked.add(KNOWN_TO_WORK);
        List<?> held = held(gce, asked);
        List<String> missing =
                asked.stream().filter(each -> !held.contains(each)).toList();
        if (held.contains(KNOWN_TO_WORK) && !missing.isEmpty()) {
            throw new CloudException(
                    CloudException.Kind.CREDENTIALS,
                    "MissingPermission",
                    "the credentials lack " + String.join(", ", missing) + " in the project " + gce.project(),
                    null);
        }
    }

    /** Empty when Google will not say, as in a project without the Resource Manager API: the launch is then the judge. */
    private static List<?> held(GceClient gce, List<String> asked) {
        try {
            return gce.testPermissions(asked).get("permissions") instanceof List<?> held ? held : List.of();
        } catch (CloudException e) {
            return List.of();
        }
    }
}
