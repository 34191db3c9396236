package dev.slipway.cloud.gce;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.json.GenericJson;
import com.google.api.services.compute.model.AcceleratorType;
import com.google.api.services.compute.model.DiskType;
import com.google.api.services.compute.model.Image;
import com.google.api.services.compute.model.Subnetwork;
import dev.slipway.api.GceSpec;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cloud.CloudException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Looks up all of a class's references, and reports every wrong one at once. */
final class GceResolver {
    private static final Pattern DISK_SIZES = Pattern.compile("(\\d{1,9})GB-(\\d{1,9})GB");

    private final GceClient gce;
    private final NodeClassSpec spec;
    private final GceSpec block;
    private final List<Problem> problems = new ArrayList<>();

    GceResolver(GceClient gce, NodeClassSpec spec) {
        if (spec.gce() == null) {
            throw new InvalidInputException("spec.gce", "is needed to launch on GCE");
        }
        this.gce = gce;
        this.spec = spec;
        this.block = spec.gce();
    }

    static List<String> zonesOfRegion(GceClient gce) {
        try {
            var region = gce.call(GceAction.GET_REGION, api -> api.regions().get(gce.project(), gce.region()));
            return Stream.ofNullable(region.getZones())
                    .flatMap(List::stream)
                    .map(GceClient::nameIn)
                    .sorted()
                    .toList();
        } catch (CloudException e) {
            if (e.kind() == CloudException.Kind.NOT_FOUND || e.kind() == CloudException.Kind.CONFIGURATION) {
                throw new InvalidInputException("spec.gce.region", e.getMessage() + "; correct it");
            }
            throw e;
        }
    }

    ResolvedClass resolve() {
        List<String> zones = zones();
        Optional<ResolvedClass.Image> image = image();
        Optional<String> subnetwork = subnetwork();
        List<String> equipped = new ArrayList<>(zones);
        keepZonesWithAccelerator(equipped);
        for (DiskPlan disk : DiskPlan.of(spec)) {
            spec.instanceTypes().stream()
                    .map(disk::typeOn)
                    .distinct()
                    .forEach(type -> keepZonesWithDiskType(disk, type, equipped));
        }
        List<ResolvedClass.InstanceType> types = types(equipped.isEmpty() ? zones : equipped, image);
        if (!problems.isEmpty()) {
            throw new InvalidInputException(problems);
        }
        return new ResolvedClass(
                gce.project(),
                image.orElseThrow(),
                zones.stream()
                        .map(zone -> new ResolvedClass.Subnet(subnetwork.orElseThrow(), zone))
                        .toList(),
                List.of(),
                types);
    }

    /** Special zones, whose names do not end in one letter, are used only when the class names them. */
    private List<String> zones() {
        List<String> all = zonesOfRegion(gce);
        List<String> zones = all.stream()
                .filter(zone -> block.zones().isEmpty()
                        ? zone.matches(".*-[a-z]")
                        : block.zones().contains(zone))
                .toList();
        for (int i = 0; i < block.zones().size(); i++) {
            if (!all.contains(block.zones().get(i))) {
                refuse(
                        "spec.gce.zones[" + i + "]",
                        "%s has no zone %s; use one of %s"
                                .formatted(gce.region(), block.zones().get(i), String.join(", ", all)));
            }
        }
        if (zones.isEmpty()) {
            throw problems.isEmpty()
                    ? new InvalidInputException("spec.gce.zones", "name the zones to use")
                    : new InvalidInputException(problems);
        }
        return zones;
    }

    private Optional<ResolvedClass.Image> image() {
        GceSpec.Image wanted = block.image();
        String project = requireNonNullElse(wanted.project(), gce.project());
        Optional<Image> found = wanted.family() == null
                ? lookUp(
                        "spec.gce.image.name",
                        GceAction.GET_IMAGE,
                        api -> api.images().get(project, wanted.name()))
                : lookUp(
                        "spec.gce.image.family",
                        GceAction.GET_IMAGE_FROM_FAMILY,
                        api -> api.images().getFromFamily(project, wanted.family()));
        found.ifPresent(this::checkImage);
        return found.map(image -> new ResolvedClass.Image(
                "projects/" + project + "/global/images/" + image.getName(),
                image.getName(),
                MachineTypes.architecture(image.getArchitecture()),
                List.of()));
    }

    private void checkImage(Image image) {
        String state = image.getDeprecated() == null
                ? "ACTIVE"
                : requireNonNullElse(image.getDeprecated().getState(), "ACTIVE");
        if (!"READY".equals(image.getStatus()) || state.equals("OBSOLETE") || state.equals("DELETED")) {
            refuse(
                    "spec.gce.image",
                    "%s is %s; choose another image"
                            .formatted(image.getName(), "READY".equals(image.getStatus()) ? state : image.getStatus()));
        }
        Long size = DiskPlan.of(spec).get(0).gibibytes();
        if (size != null && image.getDiskSizeGb() != null && size < image.getDiskSizeGb()) {
            refuse(
                    "spec.rootDisk.size",
                    "is smaller than the image %s; use at least %dGi, or leave it out"
                            .formatted(image.getName(), image.getDiskSizeGb()));
        }
        if (block.shieldedVM() != null
                && Stream.ofNullable(image.getGuestOsFeatures())
                        .flatMap(List::stream)
                        .noneMatch(feature -> "UEFI_COMPATIBLE".equals(feature.getType()))) {
            refuse(
                    "spec.gce.shieldedVM",
                    "the image " + image.getName() + " is not UEFI_COMPATIBLE; choose one that is, or remove this");
        }
    }

    private Optional<String> subnetwork() {
        String project = requireNonNullElse(block.networkProject(), gce.project());
        String inRegion = "projects/" + project + "/regions/" + gce.region() + "/subnetworks/";
        String name = block.subnetwork();
        if (name != null) {
            Optional<Subnetwork> found = lookUp(
                    "spec.gce.subnetwork",
                    GceAction.GET_SUBNETWORK,
                    api -> api.subnetworks().get(project, gce.region(), name));
            found.map(subnetwork -> GceClient.nameIn(subnetwork.getNetwork()))
                    .filter(network -> block.network() != null && !network.equals(block.network()))
                    .ifPresent(network -> refuse(
                            "spec.gce.network",
                            "the subnetwork %s is in the network %s; name that, or leave this out"
                                    .formatted(name, network)));
            return Optional.of(inRegion + name);
        }
        String network = requireNonNullElse(block.network(), "default");
        return lookUp(
                        "spec.gce.network",
                        GceAction.GET_NETWORK,
                        api -> api.networks().get(project, network))
                .flatMap(found -> {
                    List<String> names = Stream.ofNullable(found.getSubnetworks())
                            .flatMap(List::stream)
                            .filter(url -> url.contains("/regions/" + gce.region() + "/"))
                            .map(GceClient::nameIn)
                            .sorted()
                            .toList();
                    if (names.size() != 1) {
                        refuse(
                                "spec.gce.subnetwork",
                                names.isEmpty()
                                        ? "the network %s has no subnetwork in %s; create one"
                                                .formatted(network, gce.region())
                                        : "the network %s has several in %s (%s); name one"
                                                .formatted(network, gce.region(), String.join(", ", names)));
                    }
                    return names.stream().findFirst().map(only -> inRegion + only);
                });
    }

    private void keepZonesWithAccelerator(List<String> zones) {
        GceSpec.Accelerator wanted = block.accelerator();
        if (wanted != null) {
            keepZones(
                            zones,
                            "spec.gce.accelerator.type",
                            wanted.type(),
                            zone -> gce.find(
                                    GceAction.GET_ACCELERATOR_TYPE,
                                    api -> api.acceleratorTypes().get(gce.project(), zone, wanted.type())))
                    .map(AcceleratorType::getMaximumCardsPerInstance)
                    .filter(most -> wanted.count() > most)
                    .ifPresent(most -> refuse(
                            "spec.gce.accelerator.count",
                            "an instance takes at most " + most + " of " + wanted.type()));
        }
    }

    private void keepZonesWithDiskType(DiskPlan disk, String type, List<String> zones) {
        Long size = disk.gibibytes();
        if (size == null && disk.type() == null) {
            return;
        }
        keepZones(
                        zones,
                        disk.field() + ".type",
                        type,
                        zone -> gce.find(
                                GceAction.GET_DISK_TYPE, api -> api.diskTypes().get(gce.project(), zone, type)))
                .map(DiskType::getValidDiskSize)
                .map(DISK_SIZES::matcher)
                .filter(Matcher::matches)
                .filter(range -> size != null
                        && (size < Long.parseLong(range.group(1)) || size > Long.parseLong(range.group(2))))
                .ifPresent(range -> refuse(
                        disk.field() + ".size",
                        "must be from %sGi to %sGi for a %s disk".formatted(range.group(1), range.group(2), type)));
    }

    /** Drops the zones that lack something, and returns it as one of the others has it. */
    private <T> Optional<T> keepZones(
            List<String> zones, String field, String name, Function<String, Optional<T>> inZone) {
        Map<String, T> found = new TreeMap<>();
        zones.forEach(zone -> inZone.apply(zone).ifPresent(it -> found.put(zone, it)));
        if (found.isEmpty()) {
            refuse(
                    field,
                    "%s is not offered in %s; correct it, or use other zones"
                            .formatted(name, String.join(", ", zones)));
        } else {
            zones.retainAll(found.keySet());
        }
        return found.values().stream().findFirst();
    }

    private List<ResolvedClass.InstanceType> types(List<String> zones, Optional<ResolvedClass.Image> image) {
        List<ResolvedClass.InstanceType> types = MachineTypes.find(gce, zones, spec.instanceTypes());
        GceSpec.Accelerator accelerator = block.accelerator();
        for (int i = 0; i < spec.instanceTypes().size(); i++) {
            String field = "spec.instanceTypes[" + i + "]";
            String name = spec.instanceTypes().get(i);
            Optional<ResolvedClass.InstanceType> type =
                    types.stream().filter(each -> each.name().equals(name)).findFirst();
            if (type.isEmpty()) {
                refuse(
                        field,
                        "there is no machine type %s in %s; correct or remove it"
                                .formatted(name, String.join(", ", zones)));
            } else if (image.isPresent()
                    && !type.get().architecture().equals(image.get().architecture())) {
                refuse(
                        field,
                        "%s is %s but the image %s is %s; choose a type and an image of one architecture"
                                .formatted(
                                        name,
                                        type.get().architecture(),
                                        image.get().name(),
                                        image.get().architecture()));
            } else if (accelerator != null && type.get().gpus() == 0 && !name.matches("(n1|custom)-.*")) {
                refuse(field, name + " takes no accelerator; use an N1 type, or remove spec.gce.accelerator");
            }
        }
        return accelerator == null || !accelerator.type().startsWith("nvidia-")
                ? types
                : types.stream()
                        .map(type -> new ResolvedClass.InstanceType(
                                type.name(),
                                type.architecture(),
                                type.cpus(),
                                type.memoryMiB(),
                                accelerator.count(),
                                type.zones()))
                        .toList();
    }

    /** The reference may be to another project, so a denial names the field too. */
    private <T extends GenericJson> Optional<T> lookUp(String field, GceAction action, GceClient.Request<T> request) {
        try {
            return Optional.of(gce.call(action, request));
        } catch (CloudException e) {
            if (e.kind() == CloudException.Kind.CREDENTIALS) {
                throw new CloudException(e.kind(), e.code(), field + ": " + e.getMessage(), e);
            }
            if (e.kind() != CloudException.Kind.NOT_FOUND && e.kind() != CloudException.Kind.CONFIGURATION) {
                throw e;
            }
            refuse(field, e.getMessage() + "; correct it, or its project");
            return Optional.empty();
        }
    }

    private void refuse(String field, String message) {
        problems.add(new Problem(field, message));
    }
}
