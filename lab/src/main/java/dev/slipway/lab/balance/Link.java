package dev.slipway.lab.balance;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's connection, joined to one to a member. Each direction ends by itself, and an error resets both. */
final class Link {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);

    private final Socket client;
    private final Socket server;
    private final AtomicInteger directions = new AtomicInteger(2);

    Link(Socket client, Socket server) {
        this.client = client;
        this.server = server;
    }

    void run(Executor threads) {
        threads.execute(() -> copy(server, client));
        copy(client, server);
    }

    private void copy(Socket from, Socket to) {
        try {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
            to.shutdownOutput();
            if (directions.decrementAndGet() == 0) {
                Forwarder.quietlyClose(client);
                Forwarder.quietlyClose(server);
            }
        } catch (IOException e) {
            reset();
        }
    }

    boolean isOpen() {
        return !client.isClosed();
    }

    void reset() {
        reset(client);
        reset(server);
    }

    static void reset(Socket socket) {
        try {
            socket.setSoLinger(true, 0);
        } catch (SocketException e) {
            LOG.trace("It is closed already", e);
        }
        Forwarder.quietlyClose(socket);
    }
}
