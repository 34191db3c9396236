package dev.slipway.lab.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.NettyChannelBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;

/** A gRPC channel from the host's loopback to one address inside the lab's network, whose certificate it checks. */
final class Tunnel implements AutoCloseable {
    private final Process forwarder;
    private final ManagedChannel channel;

    Tunnel(URI target, String authority, String certificate, String key) {
        try {
            int port = Ports.free();
            String network = "/run/netns/" + RunningLab.get().env.getProperty("LAB_NETWORK");
            forwarder = new ProcessBuilder(
                            "socat",
                            "TCP-LISTEN:" + port + ",bind=127.0.0.1,reuseaddr,fork,nodelay",
                            "EXEC:nsenter --net=" + network + " socat STDIO TCP\\:" + target.getHost() + "\\:"
                                    + target.getPort() + "\\,nodelay,nofork")
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            channel = NettyChannelBuilder.forAddress(
                            "127.0.0.1",
                            port,
                            TlsChannelCredentials.newBuilder()
                                    .trustManager(stream(authority))
                                    .keyManager(stream(certificate), stream(key))
                                    .build())
                    .overrideAuthority(target.getAuthority())
                    .proxyDetector(address -> null)
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Dials again at once after a failure, where gRPC would wait ever longer. */
    ManagedChannel channel() {
        if (channel.getState(true) == ConnectivityState.TRANSIENT_FAILURE) {
            channel.resetConnectBackoff();
        }
        return channel;
    }

    @Override
    public void close() {
        channel.shutdownNow();
        forwarder.descendants().forEach(ProcessHandle::destroy);
        forwarder.destroy();
    }

    private static InputStream stream(String pem) {
        return new ByteArrayInputStream(pem.getBytes(UTF_8));
    }
}
