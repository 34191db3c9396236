package dev.slipway.route;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;

final class Sockets {
    static final InetAddress LOOPBACK = InetAddresses.forString("127.0.0.1");

    private Sockets() {}

    static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 0, LOOPBACK);
    }

    static Socket connect(Proxy proxy, InetSocketAddress address, Duration within) throws IOException {
        Socket socket = new Socket(proxy);
        try {
            socket.setTcpNoDelay(true);
            socket.connect(address, (int) within.toMillis());
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Copies both ways until either side ends, and then closes both. TLS and SSH never close only one direction. */
    static void join(Socket near, Socket far) {
        inBackground(() -> copy(near, far));
        copy(far, near);
    }

    private static void copy(Socket from, Socket to) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException e) {
            // Both ends see their connection close.
        }
    }

    static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "jump-host");
        thread.setDaemon(true);
        thread.start();
    }
}
