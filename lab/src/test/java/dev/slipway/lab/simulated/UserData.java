package dev.slipway.lab.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** Writes the least user data that a simulated kubelet joins from, and reads any. */
public final class UserData {
    private UserData() {}

    /** The text, followed by every file in it without its encoding. */
    public static String decoded(String userData) {
        try {
            return userData + UserDataFiles.read(userData.getBytes(UTF_8));
        } catch (BootFailure e) {
            throw new AssertionError(e);
        }
    }

    static Map<String, String> files(String server, String caData, String token, String environment) {
        return Map.of(
                "/etc/kubernetes/bootstrap-kubelet.conf",
                """
                {"clusters": [{"cluster": {"server": "%s", "certificate-authority-data": "%s"}}], "users": [{"user": {"token": "%s"}}]}
                """.formatted(server, caData, token),
                "/etc/slipway/kubelet-config.json",
                "{\"serverTLSBootstrap\": true, \"registerWithTaints\": [{\"key\": \"early\", \"effect\": \"NoSchedule\"}]}",
                "/etc/slipway/node.env",
                environment);
    }

    static byte[] cloudConfig(Map<String, String> files) throws IOException {
        var yaml = new StringBuilder("#cloud-config\nwrite_files:\n");
        files.forEach((path, content) -> yaml.append(
                "- {path: %s, encoding: b64, content: \"%s\"}\n".formatted(path, base64(content.getBytes(UTF_8)))));
        return gzip(yaml.toString());
    }

    static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    static byte[] gzip(String text) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
