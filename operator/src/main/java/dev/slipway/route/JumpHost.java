package dev.slipway.route;

import dev.slipway.kube.async.Backoff;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A route through the user's own {@code ssh}, which verifies the host key and logs in as it always does. */
public final class JumpHost implements Route {
    public static final String ALLOW_FORWARDING = "allow that with AllowTcpForwarding and PermitOpen in its"
            + " sshd_config, and in the key's options in authorized_keys";

    private static final String PROHIBITED = "administratively prohibited";
    /** sshd refuses before it resolves or connects, so a refusal takes only one round trip. */
    private static final Duration REFUSED_WITHIN = Duration.ofSeconds(2);

    private final String name;
    private final List<String> target;
    private final Consumer<String> notices;
    private final Set<String> forbidden = ConcurrentHashMap.newKeySet();
    private final ConnectProxy proxy;

    private @Nullable SshProcess process;
    private CompletableFuture<SshProcess> login = CompletableFuture.failedFuture(new IOException("not logged in"));
    private int failedLogins;
    private long nextLogin = System.nanoTime();
    private boolean closed;

    private JumpHost(String destination, List<String> target, Consumer<String> notices) throws IOException {
        this.name = "the jump host " + destination;
        this.target = target;
        this.notices = notices;
        this.proxy = new ConnectProxy(this);
    }

    /**
     * Returns once ssh has logged in. If that connection drops, the next use of the route logs in again.
     *
     * @param config ssh's configuration file, or null for the user's own
     * @param notices takes each line that the user should see
     * @throws IOException with ssh's last words, if it cannot log in
     */
    public static Route open(String destination, @Nullable String config, Consumer<String> notices) throws IOException {
        // ssh takes the form of its own -J, with a port, only as a URL.
        String address = destination.matches("([^/]+@)?([^:/@]+|\\[.*]):\\d+") ? "ssh://" + destination : destination;
        var jump = new JumpHost(
                destination, config == null ? List.of("--", address) : List.of("-F", config, "--", address), notices);
        try {
            jump.loggedIn(Duration.ofDays(1));
            return jump;
        } catch (IOException e) {
            jump.close();
            throw e;
        }
    }

    @Override
    public Optional<InetSocketAddress> proxyAddress() {
        return Optional.of(proxy.address());
    }

    @Override
    public Socket connect(String host, int port, Duration within) throws IOException {
        SshProcess ssh = session(within);
        try {
            return ssh.connect(host, port, within);
        } catch (IOException e) {
            if (!isProhibited(e)) {
                throw new IOException(name + " cannot reach " + host + " port " + port + ": " + e.getMessage(), e);
            }
            // Some clients hide the cause, and no retry will help.
            String refusal = describeRefusal(host, port, e);
            if (forbidden.add(host + " " + port)) {
                notices.accept(refusal + "; " + ALLOW_FORWARDING);
            }
            throw new IOException(refusal, e);
        }
    }

    @Override
    public Optional<String> refusal(String host, int port) throws IOException {
        SshProcess ssh = session(REFUSED_WITHIN);
        try {
            ssh.connect(host, port, REFUSED_WITHIN).close();
            return Optional.empty();
        } catch (IOException e) {
            return isProhibited(e) ? Optional.of(describeRefusal(host, port, e)) : Optional.empty();
        }
    }

    private static boolean isProhibited(IOException failure) {
        return String.valueOf(failure.getMessage()).startsWith(PROHIBITED);
    }

    private String describeRefusal(String host, int port, IOException failure) {
        return name + " may not forward to " + host + " port " + port + " (" + failure.getMessage() + ")";
    }

    private SshProcess session(Duration within) throws IOException {
        try {
            return loggedIn(within);
        } catch (IOException e) {
            throw new IOException("ssh is not logged in to " + name + ": " + e.getMessage(), e);
        }
    }

    private SshProcess loggedIn(Duration within) throws IOException {
        try {
            return login().get(within.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new IOException(e.getCause() == null ? null : e.getCause().getMessage(), e);
        } catch (TimeoutException e) {
            throw new IOException("it is still logging in", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        }
    }

    /** Callers share one attempt, which may outlast them while ssh asks for a passphrase. */
    private synchronized CompletableFuture<SshProcess> login() throws IOException {
        if (closed) {
            throw new IOException("the command is ending");
        }
        if (login.isDone() && (process == null || !process.isAlive()) && System.nanoTime() - nextLogin >= 0) {
            SshProcess started = new SshProcess(target, notices);
            CompletableFuture<SshProcess> attempt = new CompletableFuture<>();
            process = started;
            login = attempt;
            Sockets.inBackground(() -> {
                try {
                    started.awaitLogin();
                    noteLogin(true);
                    attempt.complete(started);
                } catch (IOException e) {
                    noteLogin(false);
                    attempt.completeExceptionally(e);
                }
            });
        }
        return login;
    }

    private synchronized void noteLogin(boolean succeeded) {
        failedLogins = succeeded ? 0 : failedLogins + 1;
        nextLogin = System.nanoTime()
                + (succeeded ? 0 : Backoff.CALLS.after(failedLogins).toNanos());
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (process != null) {
            process.stop();
        }
        try {
            proxy.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
