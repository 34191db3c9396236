package dev.slipway.route;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;

/** The way to machines, their endpoints, Hosts and Incus servers. Cloud APIs and buckets never take it. */
public interface Route extends AutoCloseable {
    Route DIRECT = new Route() {};

    /** An HTTP proxy on this computer that accepts only CONNECT, or empty if the route is direct. */
    default Optional<InetSocketAddress> proxyAddress() {
        return Optional.empty();
    }

    /** For {@code URL.openConnection}, with an https URL. */
    default Proxy proxy() {
        return proxyAddress()
                .map(address -> new Proxy(Proxy.Type.HTTP, address))
                .orElse(Proxy.NO_PROXY);
    }

    /** @param host an address, or a name, which is resolved at the route's far end */
    default Socket connect(String host, int port, Duration within) throws IOException {
        return Sockets.connect(Proxy.NO_PROXY, new InetSocketAddress(host, port), within);
    }

    /** Says why the jump host may not forward to that port, if it may not. Nothing needs to listen there. */
    default Optional<String> refusal(String host, int port) throws IOException {
        return Optional.empty();
    }

    @Override
    default void close() {}
}
