package dev.slipway.route;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Offers an open connection on a loopback port, once, to a library that can only connect to an address. */
public final class Tunnel implements Closeable {
    private final Socket far;
    private final ServerSocket listener;

    public Tunnel(Socket far) throws IOException {
        this.far = far;
        this.listener = Sockets.listen();
        Sockets.inBackground(() -> {
            try {
                Sockets.join(listener.accept(), far);
            } catch (IOException e) {
                // It was closed before anything connected.
            }
        });
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    @Override
    public void close() throws IOException {
        try (far) {
            listener.close();
        }
    }
}
