package dev.slipway.lab.e2e.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/**
 * A plain HTTP way to the lab's API server, on loopback, that can put the date of its replies forward. An operator
 * reckons by that date, so a test need not sit out a long grace period.
 */
public final class LeapingProxy {
    private static final Pattern DATE = Pattern.compile("\r\nDate: .{29}\r\n");
    private static final DateTimeFormatter HTTP_DATE =
            DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.ROOT);

    private final int port = RunningLab.get().url("LAB_API_URL").getPort();
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final SSLContext tls = SSLContext.getInstance("TLS");
    private volatile Duration ahead = Duration.ZERO;

    public LeapingProxy(Lab lab) throws IOException, GeneralSecurityException {
        tls.init(null, SSLUtils.trustManagers(RunningLab.adminConfig()), null);
        threads.execute(this::accept);
        lab.afterwards(() -> Utils.closeQuietly(listener));
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort());
    }

    public void runAheadBy(Duration time) {
        ahead = time;
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket server = tls.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), port);
                threads.execute(() -> copy(client, server, text -> text));
                threads.execute(() -> copy(server, client, this::redate));
            }
        } catch (IOException closed) {
            threads.shutdownNow();
        }
    }

    private String redate(String reply) {
        return DATE.matcher(reply)
                .replaceFirst("\r\nDate: "
                        + HTTP_DATE.format(ZonedDateTime.now(ZoneOffset.UTC).plus(ahead)) + "\r\n");
    }

    private static void copy(Socket from, Socket to, UnaryOperator<String> change) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[16384];
            for (int size; (size = from.getInputStream().read(buffer)) >= 0; ) {
                to.getOutputStream()
                        .write(change.apply(new String(buffer, 0, size, ISO_8859_1))
                                .getBytes(ISO_8859_1));
            }
        } catch (IOException ended) {
            // Either side has hung up, and both are closed.
        }
    }
}
