package dev.slipway.bootstrap;

import dev.slipway.api.BootstrapFormat;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.OperatingSystem;
import java.util.List;
import java.util.stream.Collectors;

/** What differs between operating systems. */
final class SystemFragment {
    private static final List<String> READ_ONLY = List.of("/usr/", "/bin/", "/sbin/", "/lib/", "/lib64/");

    private SystemFragment() {}

    static Fragment of(NodeInputs inputs, FieldCheck check) {
        NodeClassSpec spec = inputs.spec();
        OperatingSystem os = spec.osOrDefault();
        BootstrapFormat format = Bootstrap.formatOf(spec);
        if (!os.formats().contains(format)) {
            check.refuse(
                    "spec.bootstrapFormat",
                    os.spelling() + " cannot read " + format.spelling() + "; leave the field out, or use "
                            + os.formats().stream()
                                    .map(BootstrapFormat::spelling)
                                    .collect(Collectors.joining(" or ")));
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
    static void checkWritable(NodeClassSpec spec, List<Fragment> fragments, FieldCheck check) {
        OperatingSystem os = spec.osOrDefault();
        for (Fragment fragment : fragments) {
            fragment.files().stream()
                    .map(NodeFile::path)
                    .filter(path -> isReadOnly(os, path))
                    .forEach(path -> check.refuse(
                            fragment.field(),
                            path + " is read-only on " + os.spelling() + "; choose a path under /etc, /opt or /var"));
        }
    }

    private static boolean isReadOnly(OperatingSystem os, String path) {
        return os == OperatingSystem.FEDORA_CORE_OS
                ? !path.matches("(?s)/(boot|etc|home|mnt|opt|root|srv|usr/local|var)/.+")
                : os.isImmutable() && READ_ONLY.stream().anyMatch((path + "/")::startsWith);
    }
}
