package dev.slipway.cloud.aws;

import dev.slipway.api.Formats;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.api.RootDisk;
import java.util.Map;
import java.util.Optional;

/** A class's boot disk, in EBS terms. */
final class RootVolume {
    /** st1 and sc1 cannot boot, and io1 and io2 need an IOPS figure, which a class has no field for. */
    private static final Map<String, Integer> MOST_GIBIBYTES = Map.of("gp3", 65_536, "gp2", 16_384, "standard", 1_024);

    private RootVolume() {}

    static String type(NodeClassSpec spec) {
        return Optional.ofNullable(spec.rootDisk()).map(RootDisk::type).orElse("gp3");
    }

    /** Empty for the image's own size. */
    static Optional<Long> gibibytes(NodeClassSpec spec) {
        return Optional.ofNullable(spec.rootDisk()).map(RootDisk::size).map(Formats::gibibytes);
    }

    static Optional<Problem> problem(NodeClassSpec spec) {
        String type = type(spec);
        Integer most = MOST_GIBIBYTES.get(type);
        if (most == null) {
            return Optional.of(new Problem(
                    "spec.rootDisk.type", "'" + type + "' cannot be used for a root disk; use gp3, gp2 or standard"));
        }
        return gibibytes(spec)
                .filter(size -> size > most)
                .map(size -> new Problem(
                        "spec.rootDisk.size", "is too large for a " + type + " volume; use at most " + most + "Gi"));
    }
}
