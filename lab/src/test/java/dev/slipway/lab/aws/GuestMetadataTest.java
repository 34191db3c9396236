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

    @Test
    void givesCredentialsOnlyToAnInstanceWithAProfile() throws IOException {
        String with = cloud.launch(TestCloud.request("a").iamInstanceProfile(profile -> profile.name("operator")));
        String without = cloud.launch("b");

        assertThat(credentials(with, "")).isEqualTo("200 operator");
        assertThat(credentials(with, "operator")).startsWith("200").contains("SecretAccessKey", "Expiration");
        assertThat(credentials(with, "nodes")).startsWith("404");
        assertThat(credentials(without, "")).startsWith("404");
    }

    private String credentials(String instance, String role) throws IOException {
        String address = cloud.describe(instance).privateIpAddress();
        String token = ask(address, "PUT /latest/api/token", TTL).substring(4);
        return ask(
                address,
                "GET /latest/meta-data/iam/security-credentials/" + role,
                "X-aws-ec2-metadata-token: " + token);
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
