package dev.slipway.lab.aws;

import dev.slipway.lab.core.Volume;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Turns a launch's block device mappings into volumes. */
final class BlockDevices {
    private static final Set<String> TYPES = Set.of("standard", "gp2", "gp3", "io1", "io2", "st1", "sc1");
    private static final int MAX_GIB = 65_536;

    private BlockDevices() {}

    static List<Volume> of(Query launch) {
        Map<String, Query> mappings = new LinkedHashMap<>();
        for (Query mapping : launch.structures("BlockDeviceMapping")) {
            String device = mapping.required("DeviceName");
            if (!device.matches("(/dev/)?(sd|xvd)[a-z]{1,2}1?")) {
                throw new AwsError("InvalidBlockDeviceMapping", "Invalid device name " + device);
            }
            if (mappings.put(device, mapping.structure("Ebs")) != null) {
                throw new AwsError(
                        "InvalidBlockDeviceMapping",
                        "The device '" + device + "' is used in more than one block-device mapping");
            }
        }
        mappings.putIfAbsent(Catalog.ROOT_DEVICE, new Query(new TreeMap<>()));
        Map<String, String> tags = Tags.specified(launch, "volume");
        return mappings.entrySet().stream()
                .map(mapping -> volume(mapping.getKey(), mapping.getValue(), tags))
                .toList();
    }

    private static Volume volume(String device, Query ebs, Map<String, String> tags) {
        boolean root = device.equals(Catalog.ROOT_DEVICE);
        int size = root
                ? ebs.number("VolumeSize").orElse(Catalog.IMAGE_GIB)
                : ebs.number("VolumeSize").orElseThrow(() -> Query.missing("size or snapshotId"));
        String type = ebs.get("VolumeType").orElse(root ? "gp3" : "gp2");
        boolean encrypted = ebs.flag("Encrypted", false);
        if (root && size < Catalog.IMAGE_GIB) {
            throw new AwsError(
                    "InvalidBlockDeviceMapping",
                    "Volume of size %dGB is smaller than snapshot 'snap-0a000000000000001', expect size >= %dGB"
                            .formatted(size, Catalog.IMAGE_GIB));
        }
        if (size < 1 || size > MAX_GIB) {
            throw AwsError.invalid("Volume of " + size + "GiB is outside the sizes that are allowed");
        }
        if (!TYPES.contains(type)) {
            throw AwsError.invalid("Value (" + type + ") for parameter volumeType is invalid.");
        }
        if (type.startsWith("io") && ebs.get("Iops").isEmpty()) {
            throw new AwsError(
                    "InvalidParameterCombination", "The parameter iops must be specified for " + type + " volumes.");
        }
        if (ebs.get("KmsKeyId").isPresent() && !encrypted) {
            throw new AwsError(
                    "InvalidParameterDependency", "The parameter KmsKeyId requires the parameter Encrypted to be set.");
        }
        return new Volume(
                Ids.VOLUME.random(),
                device,
                root,
                size,
                type,
                encrypted,
                ebs.flag("DeleteOnTermination", root),
                new ConcurrentHashMap<>(tags));
    }
}
