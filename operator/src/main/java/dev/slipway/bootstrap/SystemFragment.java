package dev.slipway.bootstrap;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.BootstrapFormat;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.OperatingSystem;
import dev.slipway.api.Problem;
import java.util.List;
import java.util.stream.Collectors;

/** What differs between operating systems. */
final class SystemFragment {
    private static final List<String> READ_ONLY = List.of("/usr/", "/bin/", "/sbin/", "/lib/", "/lib64/");

    private SystemFragment() {}

    static OperatingSystem os(NodeClassSpec spec) {
        return requireNonNullElse(spec.os(), OperatingSystem.UBUNTU);
    }

    static Fragment of(NodeInputs inputs, List<Problem> problems) {
        NodeClassSpec spec = inputs.spec();
        OperatingSystem os = os(spec);
        BootstrapFormat format = Bootstrap.formatOf(spec);
        if (!os.formats().contains(format)) {
            problems.add(new Problem(
                    "spec.bootstrapFormat",
                    os.spelling() + " cannot read " + format.spelling() + "; leave the field out, or use "
                            + os.formats().stream()
                                    .map(BootstrapFormat::spelling)
                                    .collect(Collectors.joining(" or "))));
        }
        Fragment.Builder system = Fragment.of(Fragment.BUILT_IN);
        if (os == OperatingSystem.FLATCAR && inputs.hasKubelet()) {
            // Flatcar's unit names a config under /usr.
            system.file(new NodeFile(
                    Unit.DIRECTORY + "containerd.service.d/10-slipway-config.conf",
                    NodeFile.PUBLIC,
                    "[Service]\nExecStart=\nExecStart=/usr/bin/containerd --config /etc/containerd/config.toml\n"));
        }
        return system.build();
    }

    /** Ignition stops the whole boot at a file that it cannot write. */
    static void checkWritable(NodeClassSpec spec, List<Fragment> fragments, List<Problem> problems) {
        OperatingSystem os = os(spec);
        for (Fragment fragment : fragments) {
            fragment.files().stream()
                    .map(NodeFile::path)
                    .filter(path -> isReadOnly(os, path))
                    .forEach(path -> problems.add(new Problem(
                            fragment.field(),
                            path + " is read-only on " + os.spelling() + "; choose a path under /etc, /opt or /var")));
        }
    }

    private static boolean isReadOnly(OperatingSystem os, String path) {
        return os == OperatingSystem.FEDORA_CORE_OS
                ? !path.matches("(?s)/(boot|etc|home|mnt|opt|root|srv|usr/local|var)/.+")
                : os.isImmutable() && READ_ONLY.stream().anyMatch((path + "/")::startsWith);
    }
}
