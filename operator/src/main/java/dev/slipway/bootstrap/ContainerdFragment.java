package dev.slipway.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import dev.slipway.api.ContainerdSpec;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.bootstrap.Step.Stage;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The container runtime, and what it needs of the kernel. Config version 2 is read by containerd 1.3 to 2.x. */
final class ContainerdFragment {
    private static final String FIELD = "spec.containerd.config";
    private static final String CRI = "io.containerd.grpc.v1.cri";
    private static final String CNI_BIN_DIR = "/opt/cni/bin";
    private static final TomlMapper TOML = new TomlMapper();

    private ContainerdFragment() {}

    static Fragment of(NodeClassSpec spec, List<Problem> problems) {
        ContainerdSpec given = requireNonNullElse(spec.containerd(), ContainerdSpec.DEFAULT);
        ObjectNode config = defaults(given).merge(given.config(), FIELD, problems);
        checkCriIsOn(config, problems);
        return Fragment.of("spec.containerd")
                .file(new NodeFile("/etc/containerd/config.toml", NodeFile.PRIVATE, toml(config, problems)))
                .file(new NodeFile("/etc/modules-load.d/slipway.conf", NodeFile.PUBLIC, "overlay\nbr_netfilter\n"))
                .file(new NodeFile("/etc/sysctl.d/90-slipway.conf", NodeFile.PUBLIC, """
                        net.ipv4.ip_forward = 1
                        -net.bridge.bridge-nf-call-iptables = 1
                        -net.bridge.bridge-nf-call-ip6tables = 1
                        """))
                .setting("CNI_BIN_DIR", cniBinDir(config, problems))
                .step(Step.shipped(Stage.HOST, "kernel"))
                .step(Step.shipped(Stage.RUNTIME, "containerd"))
                .build();
    }

    private static ConfigTree defaults(ContainerdSpec given) {
        ConfigTree tree = new ConfigTree()
                .fix(List.of("version"), 2, "Slipway's own settings are in that layout")
                .preset(cri("containerd", "runtimes", "runc", "runtime_type"), "io.containerd.runc.v2")
                .fix(
                        cri("containerd", "runtimes", "runc", "options", "SystemdCgroup"),
                        true,
                        "the kubelet uses systemd's cgroups")
                // Debian's build looks in /usr/lib/cni, where no network add-on installs itself.
                .preset(cri("cni", "bin_dir"), CNI_BIN_DIR)
                .preset(cri("cni", "conf_dir"), "/etc/cni/net.d");
        if (given.sandboxImage() != null) {
            tree.fix(cri("sandbox_image"), given.sandboxImage(), "spec.containerd.sandboxImage sets it");
        }
        return tree;
    }

    private static List<String> cri(String... path) {
        return Stream.concat(Stream.of("plugins", CRI), Stream.of(path)).toList();
    }

    private static void checkCriIsOn(ObjectNode config, List<Problem> problems) {
        for (JsonNode plugin : config.path("disabled_plugins")) {
            if (plugin.asText().equals(CRI) || plugin.asText().equals("cri")) {
                problems.add(new Problem(FIELD + ".disabled_plugins", "must not list CRI: the kubelet needs it"));
            }
        }
    }

    private static String cniBinDir(ObjectNode config, List<Problem> problems) {
        String directory =
                config.at("/plugins/" + CRI + "/cni/bin_dir").asText("").replaceFirst("/$", "");
        if (PathClaims.flaw(directory).isEmpty()) {
            return directory;
        }
        problems.add(new Problem(
                ConfigTree.child(FIELD + ".plugins", CRI) + ".cni.bin_dir",
                "must be a clean absolute path, such as " + CNI_BIN_DIR));
        return CNI_BIN_DIR;
    }

    private static String toml(ObjectNode config, List<Problem> problems) {
        int before = problems.size();
        checkFitsToml(config, FIELD, problems);
        try {
            return problems.size() > before ? "" : TOML.writeValueAsString(config);
        } catch (JsonProcessingException e) {
            problems.add(new Problem(FIELD, "cannot be written as TOML: " + e.getOriginalMessage()));
            return "";
        }
    }

    private static void checkFitsToml(JsonNode node, String field, List<Problem> problems) {
        if (node.isNull()) {
            problems.add(new Problem(field, "TOML has no null; give a value or leave it out"));
        } else if (node.isIntegralNumber() && !node.canConvertToLong()) {
            problems.add(new Problem(field, "TOML's integers have 64 bits; give a smaller one"));
        } else if (node.isTextual() && !UTF_8.newEncoder().canEncode(node.asText())) {
            problems.add(new Problem(field, "holds half of a surrogate pair; remove it"));
        } else if (node.isArray()) {
            for (int i = 0; i < node.size(); i++) {
                checkFitsToml(node.get(i), field + "[" + i + "]", problems);
            }
        }
        for (Map.Entry<String, JsonNode> entry : node.properties()) {
            checkFitsToml(entry.getValue(), ConfigTree.child(field, entry.getKey()), problems);
        }
    }
}
