package dev.slipway.lab.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.TestCloud;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux answers on every loopback address")
class GuestMetadataTest {
    private static final String TTL = "X-aws-ec2-metadata-token-ttl-seconds: 60";

    @RegisterExtension
    final TestCloud cloud = new TestCloud();

    @Test
    void answersOnlyTheInstanceThatOpenedTheSessionWhileItLasts() throws IOException {
        String id = cloud.launch("a");
        String address = cloud.describe(id).privateIpAddress();
        String neighbour = cloud.describe(cloud.launch("b")).privateIpAddress();
        String token = "X-aws-ec2-metadata-token: "
                + ask(address, "PUT /latest/api/token", TTL).substring(4);

        assertThat(ask(address, "GET /latest/meta-data/instance-id", token)).isEqualTo("200 " + id);
        assertThat(ask(address, "GET /latest/meta-data/placement/availability-zone", token))
                .isEqualTo("200 eu-west-1a");
        assertThat(ask(address, "GET /latest/meta-data/instance-id", "Accept: */*"))
                .startsWith("401");
        assertThat(ask(neighbour, "GET /latest/meta-data/instance-id", token)).startsWith("401");
        assertThat(ask(address, "PUT /latest/api/token", "Accept: */*")).startsWith("400");
        assertThat(ask("127.0.0.1", "PUT /latest/api/token", TTL)).startsWith("403");
        cloud.skip(Duration.ofSeconds(61));
        assertThat(ask(address, "GET /latest/meta-data/instance-id", token)).startsWith("401");
    }

    private String ask(String from, String request, String header) throws IOException {
        try (var socket =
                new Socket(InetAddress.getLoopbackAddress(), cloud.url().getPort(), InetAddress.getByName(from), 0)) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\nHost: lab\r\nConnection: close\r\n" + header + "\r\n\r\n")
                            .getBytes(UTF_8));
            String response = new String(socket.getInputStream().readAllBytes(), UTF_8);
            return response.substring(9, 13) + response.substring(response.indexOf("\r\n\r\n") + 4);
        }
    }
}
