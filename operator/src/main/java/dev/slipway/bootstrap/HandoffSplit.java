package dev.slipway.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.bootstrap.format.Gzip;
import dev.slipway.bootstrap.fragment.Fragment;
import dev.slipway.bootstrap.fragment.NodeConfig;
import dev.slipway.bootstrap.fragment.NodeFile;
import dev.slipway.bootstrap.fragment.Unit;
import dev.slipway.bootstrap.fragment.node.DownloadsFragment;
import dev.slipway.bootstrap.fragment.node.KubeletFragment;
import dev.slipway.bootstrap.fragment.os.HostFragment;
import dev.slipway.bootstrap.fragment.os.ProxyFragment;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Splits a configuration that user data cannot carry. The user data gets a short script that fetches the handoff and
 * then runs the real one. The handoff holds every file, so it is complete whichever release rendered the user data.
 */
final class HandoffSplit {
    private static final String ACCESS = "/etc/slipway/handoff/access.env";
    private static final String REAL_SCRIPT = "/opt/slipway/handoff.sh";
    private static final String KEYS = "/etc/slipway/handoff/keys";
    private static final String CA = "/etc/slipway/handoff/ca.crt";

    /** These paths are claimed even without a handoff, so that a NodeClass that later needs one gains no conflict. */
    static final Fragment CLAIMS = Fragment.of(Fragment.BUILT_IN)
            .claim("/etc/slipway/handoff")
            .claim(REAL_SCRIPT)
            .build();

    /** Small files stay in the user data if they fit, because reaching the API server may need one, such as /etc/hosts. */
    private static final List<Integer> LARGEST_TO_KEEP = List.of(4096, 1024, 256, -1);

    private HandoffSplit() {}

    /** Returns the fullest user data that fits the limit, or else the smallest. */
    static byte[] userData(NodeConfig config, NodeInputs inputs, Function<NodeConfig, byte[]> format) {
        byte[] userData = new byte[0];
        for (int largest : LARGEST_TO_KEEP) {
            userData = format.apply(stub(config, inputs, largest));
            if (userData.length <= inputs.guest().userDataLimit()) {
                break;
            }
        }
        return userData;
    }

    /**
     * Gzipped lines: the handoff's token, which shows that the operator wrote them, then for each file its mode, whether
     * it is secret, and its path and content in base64.
     */
    static byte[] payload(List<NodeFile> files, HandoffAccess access) {
        Base64.Encoder base64 = Base64.getEncoder();
        StringBuilder lines = new StringBuilder(access.token()).append('\n');
        for (NodeFile file : files) {
            String path = file.path().equals(NodeConfig.SCRIPT) ? REAL_SCRIPT : file.path();
            lines.append(String.join(
                            " ",
                            file.octalMode(),
                            file.isSecret() ? "secret" : "plain",
                            base64.encodeToString(path.getBytes(UTF_8)),
                            base64.encodeToString(file.content())))
                    .append('\n');
        }
        return Gzip.compress(lines.toString().getBytes(UTF_8));
    }

    private static NodeConfig stub(NodeConfig config, NodeInputs inputs, int largest) {
        HandoffAccess access = inputs.handoff();
        String keys = inputs.additions().keys().stream()
                .map(key -> key.name() + " " + key.path() + "\n")
                .collect(Collectors.joining());
        String script = inputs.defaults()
                .script(script(
                        config.preamble() + HostFragment.beforeHandoff(inputs.guest()),
                        earlyDownloads(config, inputs, largest),
                        access));
        String bootUnit = Unit.DIRECTORY + config.bootUnit();
        List<NodeFile> files = new ArrayList<>(List.of(
                new NodeFile(NodeConfig.SCRIPT, NodeFile.PROGRAM, script),
                new NodeFile(CA, NodeFile.PUBLIC, access.caPem()),
                new NodeFile(KEYS, NodeFile.PUBLIC, keys),
                new NodeFile(ACCESS, NodeFile.PRIVATE, settings(access))));
        config.files().stream().filter(file -> file.path().equals(bootUnit)).forEach(files::add);
        // The join token is left out, so only the machine that receives the handoff can join.
        Set<String> leftOut = Set.of(NodeConfig.SCRIPT, bootUnit, KubeletFragment.BOOTSTRAP_KUBECONFIG);
        config.files().stream()
                .filter(file -> stays(file, largest) && !leftOut.contains(file.path()))
                .forEach(files::add);
        return new NodeConfig(List.copyOf(files), config.bootUnit(), config.preamble());
    }

    private static boolean stays(NodeFile file, int largest) {
        return !file.isSecret() && file.content().length <= largest;
    }

    /** Downloads can start before the handoff only if the user data has the settings, including any proxy's. */
    private static String earlyDownloads(NodeConfig config, NodeInputs inputs, int largest) {
        boolean possible = inputs.isControlPlane()
                && config.files().stream()
                        .filter(file ->
                                Set.of(NodeConfig.SETTINGS, ProxyFragment.FILE).contains(file.path()))
                        .allMatch(file -> stays(file, largest));
        return possible ? DownloadsFragment.early(inputs) : "";
    }

    private static String script(String first, String downloads, HandoffAccess access) {
        String handoff = BundledFiles.text("handoff.sh");
        return BundledFiles.text("runner.sh")
                + BundledFiles.text("library.sh")
                + BundledFiles.text("place.sh")
                + first
                + (access.server() == null
                        ? function(handoff, "make_key")
                                + function(handoff, "unpack")
                                + BundledFiles.text("direct-handoff.sh")
                                + downloads
                        : downloads + handoff)
                + BundledFiles.text("handoff-end.sh");
    }

    /** Shared functions cannot move to a file of their own, because that would change the user data of every launch. */
    private static String function(String script, String name) {
        int start = script.indexOf("\n" + name + "() {\n") + 1;
        return script.substring(start, script.indexOf("\n}\n", start) + 3);
    }

    private static String settings(HandoffAccess access) {
        String server = access.server();
        return (server == null
                        ? "HANDOFF_LISTEN=" + HandoffAccess.DIRECT_PORT
                        : "HANDOFF_SERVER=" + server.replaceFirst("/+$", ""))
                + "\nHANDOFF_NAMESPACE=" + access.object().namespace()
                + "\nHANDOFF_NAME=" + access.object().name()
                + "\nHANDOFF_TOKEN=" + access.token() + "\n";
    }
}
