package dev.slipway.cli.create;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.bootstrap.Kubeconfigs;
import dev.slipway.kube.SecretTexts;
import dev.slipway.pki.CertificateAuthority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubeconfigFileTest {
    private static final String CA = newCa();

    @TempDir
    private Path directory;

    @Test
    void replacesAnEmptyFileOrItsOwnThroughALinkForItsOwnerAlone() throws IOException {
        Path real = Files.createFile(directory.resolve("real"));
        Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r--r--"));
        var file = new KubeconfigFile(Files.createSymbolicLink(directory.resolve("link"), real));

        file.write(kubeconfig(CA, "first"));
        Files.writeString(real, "\uFEFF" + Files.readString(real).replace("\n", "\r\n"));
        file.write(kubeconfig(CA, "second"));

        assertThat(real).hasContent(kubeconfig(CA, "second"));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
                .isEqualTo("rw-------");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("link", "real");
    }

    @Test
    void overwritesNothingThatMayOpenAnotherCluster() throws IOException {
        String merged = """
                current-context: a
                contexts: [{name: a, context: {cluster: a, user: a}}]
                users: [{name: a, user: {token: t}}]
                clusters:
                  - {name: a, cluster: {server: "https://a.example", certificate-authority-data: %s}}
                  - {name: b, cluster: {server: "https://b.example"}}
                """.formatted(SecretTexts.encode(Map.of("ca", CA)).get("ca"));
        for (String other : new String[] {kubeconfig(newCa(), "theirs"), merged, "some notes"}) {
            Path path = Files.writeString(directory.resolve("config"), other);

            assertThatThrownBy(() -> new KubeconfigFile(path).write(kubeconfig(CA, "ours")))
                    .hasMessageContaining("may be the only kubeconfig of another cluster");
            assertThat(path).hasContent(other);
        }
    }

    @Test
    void saysBeforehandWhyItCouldNotWrite() {
        assertThatThrownBy(() -> new KubeconfigFile(directory.resolve("missing/config")).requireWritable(null))
                .hasMessageContaining("its directory does not exist");
        assertThatThrownBy(() -> new KubeconfigFile(directory).requireWritable(null))
                .hasMessageContaining("is not a regular file");

        new KubeconfigFile(directory.resolve("config")).requireWritable(null);
        assertThat(directory).isEmptyDirectory();
    }

    private static String kubeconfig(String ca, String token) {
        Map<String, String> cluster = new HashMap<>(SecretTexts.encode(Map.of("certificate-authority-data", ca)));
        cluster.put("server", "https://api.example:6443");
        return Kubeconfigs.write("prod", cluster, Map.of("token", token));
    }

    private static String newCa() {
        return CertificateAuthority.create("ca", Instant.EPOCH, Instant.EPOCH.plusSeconds(60))
                .certificate();
    }
}
