package dev.slipway.lab.simulated;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** The files that cloud-init, Ignition or Slipway's shell script would write from user data. */
final class UserDataFiles {
    static final ObjectMapper YAML = new YAMLMapper();
    private static final ObjectMapper JSON = new ObjectMapper();

    private static final Pattern PLACED =
            Pattern.compile("(?md)^echo '([^']*)' \\| base64 -d( \\| gzip -d)? \\| place \\d+ '(.*)'$");

    private UserDataFiles() {}

    static Map<String, String> read(byte[] userData) throws BootFailure {
        try {
            boolean gzipped = userData.length > 2 && userData[0] == 0x1f && userData[1] == (byte) 0x8b;
            String text = new String(gzipped ? gunzip(userData) : userData, UTF_8);
            if (text.startsWith("#cloud-config")) {
                return cloudConfig(YAML.readTree(text));
            }
            if (!gzipped && text.stripLeading().startsWith("{")) {
                return ignition(JSON.readTree(text));
            }
            if (text.startsWith("#!")) {
                return script(text);
            }
            throw new BootFailure("user data is not a cloud-config, a script or a plain Ignition config");
        } catch (IOException | IllegalArgumentException e) {
            // A parser's message may quote the join token.
            throw new BootFailure("user data is malformed: " + e.getClass().getSimpleName());
        }
    }

    private static Map<String, String> cloudConfig(JsonNode config) throws IOException {
        Map<String, String> files = new HashMap<>();
        for (JsonNode file : config.path("write_files")) {
            String encoding = file.path("encoding").asText();
            String content = file.path("content").asText();
            byte[] bytes = encoding.endsWith("64") ? Base64.getMimeDecoder().decode(content) : content.getBytes(UTF_8);
            files.put(file.path("path").asText(), new String(encoding.startsWith("gz") ? gunzip(bytes) : bytes, UTF_8));
        }
        return files;
    }

    private static Map<String, String> script(String text) throws IOException {
        Map<String, String> files = new HashMap<>();
        for (Matcher line = PLACED.matcher(text); line.find(); ) {
            byte[] bytes = Base64.getDecoder().decode(line.group(1));
            files.put(
                    line.group(3).replace("'\\''", "'"),
                    new String(line.group(2) == null ? bytes : gunzip(bytes), UTF_8));
        }
        return files;
    }

    private static Map<String, String> ignition(JsonNode config) throws IOException {
        JsonNode replacement = config.at("/ignition/config/replace");
        if (replacement.hasNonNull("source")) {
            return ignition(JSON.readTree(resource(replacement)));
        }
        Map<String, String> files = new HashMap<>();
        for (JsonNode file : config.at("/storage/files")) {
            if (file.at("/contents/source").asText().startsWith("data:")) {
                files.put(file.path("path").asText(), new String(resource(file.path("contents")), UTF_8));
            }
        }
        return files;
    }

    private static byte[] resource(JsonNode resource) throws IOException {
        String[] url = resource.path("source").asText().split(",", 2);
        if (url.length != 2 || !url[0].startsWith("data:")) {
            throw new IOException("not a data URL");
        }
        // In a data URL a plus is a plus, and each escape is one byte.
        byte[] data = URLDecoder.decode(url[1].replace("+", "%2B"), StandardCharsets.ISO_8859_1)
                .getBytes(StandardCharsets.ISO_8859_1);
        byte[] bytes = url[0].endsWith(";base64") ? Base64.getDecoder().decode(data) : data;
        return resource.path("compression").asText().equals("gzip") ? gunzip(bytes) : bytes;
    }

    static byte[] gunzip(byte[] bytes) throws IOException {
        try (var in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            return in.readAllBytes();
        }
    }
}
