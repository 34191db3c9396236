package dev.slipway.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run of {@code ssh -D}. All connections share its login, so there is one prompt at most, and MaxStartups is no limit. */
final class SshProcess {
    /** {@code ssh -N} ignores its input. So a shell waits for that pipe to close, as it does even on SIGKILL, and ends ssh. */
    private static final String UNTIL_INPUT_ENDS =
            "exec 3<&0; (read -r line <&3; kill $$) >/dev/null 2>&1 & exec ssh \"$@\" </dev/null 3<&-";

    /** These override the user's configuration. None of them concerns the host key or the login. */
    private static final List<String> OPTIONS = List.of(
            // A shared connection would keep the forwarding after this process has ended.
            "-oControlPath=none",
            "-oClearAllForwardings=no",
            // The user's own LocalForward may be in use by another session.
            "-oExitOnForwardFailure=no",
            "-oServerAliveInterval=5",
            "-oServerAliveCountMax=3",
            "-oLogLevel=INFO");

    private static final Pattern OWN_TIMING = Pattern.compile("(?m)^(connecttimeout \\d|proxycommand |proxyjump )");
    private static final Pattern OPEN_FAILED = Pattern.compile("channel \\d+: open failed: (.*)");
    private static final Duration POLL = Duration.ofMillis(50);

    private final InetSocketAddress socks;
    private final Process process;
    private final CompletableFuture<String> lastWords = new CompletableFuture<>();
    private final Semaphore failures = new Semaphore(0);
    private volatile String lastFailure = "";
    private volatile String lastLine = "it printed nothing";

    /** @param target the arguments that name the configuration and the destination */
    SshProcess(List<String> target, Consumer<String> notices) throws IOException {
        try (ServerSocket free = Sockets.listen()) {
            socks = new InetSocketAddress(Sockets.LOOPBACK, free.getLocalPort());
        }
        List<String> arguments = new ArrayList<>(List.of("-N", "-D", socks.getHostString() + ":" + socks.getPort()));
        arguments.addAll(OPTIONS);
        String configuration = configuration(target);
        // The limit would also run while an earlier hop asks for a password.
        if (!OWN_TIMING.matcher(configuration).find()) {
            arguments.add("-oConnectTimeout=10");
        }
        // Older releases of ssh refuse this option.
        if (configuration.contains("\nforkafterauthentication ")) {
            arguments.add("-oForkAfterAuthentication=no");
        }
        process = start(arguments, target);
        Sockets.inBackground(() -> relayMessages(notices));
    }

    private static String configuration(List<String> target) throws IOException {
        try (var output = start(List.of("-G", "-N"), target).getInputStream()) {
            return new String(output.readAllBytes(), UTF_8);
        }
    }

    private static Process start(List<String> arguments, List<String> target) throws IOException {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", UNTIL_INPUT_ENDS, "sh"));
        command.addAll(arguments);
        command.addAll(target);
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    /** ssh asks its questions on the terminal. What it prints here may still need the user, such as a link to log in with. */
    private void relayMessages(Consumer<String> notices) {
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                Matcher failed = OPEN_FAILED.matcher(line);
                if (failed.matches()) {
                    lastFailure = failed.group(1);
                    failures.release();
                } else if (!line.isBlank()) {
                    lastLine = line.strip();
                    notices.accept(lastLine);
                }
                // ssh would stay logged in and never listen, if it tolerates a changed host key or its port was taken.
                if (line.startsWith("Port forwarding is disabled")
                        || line.endsWith("cannot listen to port: " + socks.getPort())) {
                    process.destroy();
                }
            }
        } catch (IOException e) {
            // The process has been ended.
        } finally {
            lastWords.complete(lastLine);
        }
    }

    /** ssh listens only once it has logged in. There is no time limit here, since it may be waiting for the user. */
    void awaitLogin() throws IOException {
        while (process.isAlive()) {
            try {
                Sockets.connect(Proxy.NO_PROXY, socks, Duration.ofSeconds(1)).close();
                return;
            } catch (IOException e) {
                Uninterruptibles.sleepUninterruptibly(POLL);
            }
        }
        throw new IOException(
                lastWords.completeOnTimeout(lastLine, 1, TimeUnit.SECONDS).join());
    }

    Socket connect(String host, int port, Duration within) throws IOException {
        failures.drainPermits();
        try {
            return Sockets.connect(
                    new Proxy(Proxy.Type.SOCKS, socks), InetSocketAddress.createUnresolved(host, port), within);
        } catch (SocketTimeoutException e) {
            throw new IOException("timed out", e);
        } catch (IOException e) {
            // ssh only closes the connection, and prints the cause. Of several failures at once, this takes the last.
            boolean explained = Uninterruptibles.tryAcquireUninterruptibly(failures, Duration.ofMillis(500));
            throw new IOException(explained ? lastFailure : "the connection was closed", e);
        }
    }

    boolean isAlive() {
        return process.isAlive();
    }

    void stop() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 2, TimeUnit.SECONDS).join().destroyForcibly();
    }
}
