package dev.slipway.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Renders one gzipped {@code #cloud-config} document. */
final class CloudInit {
    private CloudInit() {}

    static byte[] render(NodeConfig config) {
        return Gzip.compress(readable(config).getBytes(UTF_8));
    }

    static String readable(NodeConfig config) {
        Map<String, Object> document = new LinkedHashMap<>();
        document.put(
                "write_files", config.files().stream().map(CloudInit::entry).toList());
        // Enabling reloads systemd. Waiting for the unit would hold up the rest of cloud-init.
        document.put("runcmd", List.of(List.of("systemctl", "enable", "--now", "--no-block", config.bootUnit())));

        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setAllowUnicode(false);
        options.setSplitLines(false);
        return "#cloud-config\n" + new Yaml(options).dump(document);
    }

    private static Map<String, String> entry(NodeFile file) {
        Map<String, String> entry = new LinkedHashMap<>();
        entry.put("path", file.path());
        entry.put("permissions", file.octalMode());
        byte[] content = file.content();
        if (file.isPlainText()) {
            entry.put("content", new String(content, UTF_8));
        } else {
            // Base64 hides repetition from the outer gzip.
            Optional<byte[]> packed = Gzip.shrink(content);
            entry.put("encoding", packed.isPresent() ? "gz+b64" : "b64");
            entry.put("content", Base64.getEncoder().encodeToString(packed.orElse(content)));
        }
        return entry;
    }
}
