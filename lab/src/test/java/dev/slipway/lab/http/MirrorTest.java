package dev.slipway.lab.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.TestCloud;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MirrorTest {
    @RegisterExtension
    final TestCloud cloud = new TestCloud();

    @Test
    void servesItsOwnFilesAndNoOthers() throws Exception {
        Files.writeString(
                Files.createDirectories(cloud.directory.resolve("mirror/v1")).resolve("kubelet"), "binary");
        Files.writeString(cloud.directory.resolve("beside"), "private");
        assertThat(get("v1/kubelet").body()).isEqualTo("binary");
        assertThat(get("v1").statusCode()).isEqualTo(404);
        assertThat(get("%2e%2e/beside").statusCode()).isEqualTo(404);
    }

    private HttpResponse<String> get(String path) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(cloud.url() + "/mirror/" + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }
}
