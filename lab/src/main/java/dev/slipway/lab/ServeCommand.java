package dev.slipway.lab;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Runs the cloud until the process is ended, which also ends its instances.")
final class ServeCommand implements Callable<Integer> {
    private static final Logger LOG = LoggerFactory.getLogger(ServeCommand.class);

    @Option(names = "--listen", required = true, paramLabel = "HOST:PORT", description = "The address to serve on.")
    String listen;

    @Option(
            names = "--state-dir",
            required = true,
            paramLabel = "DIR",
            description = "Holds real instances and their consoles.")
    Path stateDir;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "For watching pods and CSRs. Default: kubeconfig in the state directory.")
    @Nullable
    Path kubeconfig;

    @Option(
            names = "--lease-period",
            paramLabel = "SECONDS",
            defaultValue = "10",
            description = "Between a simulated kubelet's heartbeats. Default: ${DEFAULT-VALUE}.")
    int leasePeriod;

    @Option(
            names = "--real-launcher",
            paramLabel = "PATH",
            description = "The script that runs real instances. Without it all are simulated.")
    @Nullable
    Path launcher;

    @Option(names = "--mirror-dir", paramLabel = "DIR", description = "The files to serve under /mirror/.")
    @Nullable
    Path mirrorDir;

    @Option(
            names = "--forward-balancers",
            description = "Listens on the load balancers' addresses, which this network must have.")
    boolean forwardBalancers;

    @Override
    public Integer call() throws InterruptedException {
        if (leasePeriod < 1) {
            throw new IllegalArgumentException("--lease-period must be at least 1");
        }
        if (launcher != null && !Files.isExecutable(launcher)) {
            throw new IllegalArgumentException("--real-launcher " + launcher + " is not an executable file");
        }
        var settings = new LabServer.Settings(
                address(),
                stateDir,
                requireNonNullElse(kubeconfig, stateDir.resolve("kubeconfig")),
                Duration.ofSeconds(leasePeriod),
                launcher,
                mirrorDir);
        try {
            var server = new LabServer(settings, InstantSource.system());
            Runtime.getRuntime().addShutdownHook(new Thread(server::close));
            if (forwardBalancers) {
                server.forwardBalancers();
            }
            LOG.info("Serving on port {}", server.port());
        } catch (IOException e) {
            throw new UncheckedIOException("cannot listen on " + listen + ": " + e.getMessage(), e);
        }
        Thread.currentThread().join();
        return 0;
    }

    private InetSocketAddress address() {
        if (!listen.matches(".+:\\d{1,5}")) {
            throw new IllegalArgumentException("--listen must be HOST:PORT, such as 127.0.0.1:7080");
        }
        int colon = listen.lastIndexOf(':');
        return new InetSocketAddress(listen.substring(0, colon), Integer.parseInt(listen.substring(colon + 1)));
    }
}
