package dev.slipway.route;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves HTTP CONNECT on a loopback port, because neither the JDK's HTTP client nor gRPC speaks SOCKS. */
final class ConnectProxy implements Closeable {
    private static final Pattern REQUEST = Pattern.compile("CONNECT \\[?([-\\w.:]{1,255})]?:(\\d{1,5}) HTTP/");
    private static final int LONGEST_REQUEST = 8192;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final ServerSocket listener = Sockets.listen();
    private final Route route;

    ConnectProxy(Route route) throws IOException {
        this.route = route;
        Sockets.inBackground(() -> {
            while (!listener.isClosed()) {
                try {
                    Socket client = listener.accept();
                    Sockets.inBackground(() -> serve(client));
                } catch (IOException e) {
                    // The listener has been closed, or the client has given up.
                }
            }
        });
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    private void serve(Socket client) {
        try (client) {
            Matcher request = REQUEST.matcher(readRequest(client));
            Socket far;
            try {
                if (!request.lookingAt()) {
                    throw new IOException("only HTTPS goes through a jump host");
                }
                far = route.connect(request.group(1), Integer.parseInt(request.group(2)), TIMEOUT);
            } catch (IOException | IllegalArgumentException e) {
                // Clients quote the status line in their own errors.
                reply(
                        client,
                        "502 " + String.valueOf(e.getMessage()).replaceAll("[^ -~]", "?") + "\r\nContent-Length: 0");
                return;
            }
            try (far) {
                reply(client, "200 OK");
                Sockets.join(client, far);
            }
        } catch (IOException e) {
            // The client has given up.
        }
    }

    /** Reads byte by byte, because what follows the empty line belongs to the far end. */
    private static String readRequest(Socket client) throws IOException {
        client.setSoTimeout((int) TIMEOUT.toMillis());
        StringBuilder request = new StringBuilder();
        while (request.indexOf("\r\n\r\n") < 0) {
            int next = client.getInputStream().read();
            if (next < 0 || request.length() > LONGEST_REQUEST) {
                throw new IOException("the request is incomplete");
            }
            request.append((char) next);
        }
        client.setSoTimeout(0);
        return request.toString();
    }

    private static void reply(Socket client, String status) throws IOException {
        client.getOutputStream().write(("HTTP/1.1 " + status + "\r\n\r\n").getBytes(US_ASCII));
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
