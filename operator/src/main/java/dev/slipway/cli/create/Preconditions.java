package dev.slipway.cli.create;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Cluster;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.api.Host;
import dev.slipway.api.HostSpec;
import dev.slipway.api.HostsSpec;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.doctor.DoctorChecks;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.move.Holds;
import dev.slipway.target.connection.Kubeconfig;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** What must hold before a machine is launched. Nothing here changes anything. */
record Preconditions(
        ClusterFiles files, StateDirectory state, LocalFlags local, KubeconfigFile kubeconfig, PrintWriter out) {

    /** Returns whether the kubeconfig opens this cluster, and the cluster has been handed its own objects. */
    boolean isCreated() {
        Optional<Kubeconfig> own = forThisEndpoint();
        if (own.isEmpty()) {
            return false;
        }
        Key key = files.key();
        try (KubernetesClient client = Handover.connect(own.get(), local.route())) {
            return client.resources(Cluster.class)
                                    .inNamespace(key.namespace())
                                    .withName(key.name())
                                    .get()
                            != null
                    && new Holds(client, key.namespace())
                            .current()
                            .filter(hold -> hold.isFor(Handover.Purpose.CREATE.value))
                            .isEmpty();
        } catch (KubernetesClientException e) {
            return false;
        }
    }

    /** @throws CommandException unless the machines may be launched */
    void require(Handover handover) {
        // If the file is this cluster's, its instances say more about what has happened.
        if (forThisEndpoint().isEmpty()) {
            handover.requireKubeconfigWritable();
        }
        requireRouteToHosts();
        CompletableFuture<Set<String>> unknown =
                CompletableFuture.supplyAsync(new UnknownInstances(files.known(), state, local)::find);
        boolean passed = DoctorChecks.beforeCreating(
                files.known(), state.installation(), local.providers().endpoints(), local.route(), out);
        try {
            requireNone(unknown.join());
        } catch (CompletionException e) {
            if (passed) {
                throw new CommandException("cannot tell whether this cluster has instances already: "
                        + ExceptionMessages.describe(requireNonNull(e.getCause())));
            }
        }
        if (!passed) {
            throw new CommandException("a check has failed, so nothing "
                    + (state.checkpoint().isEmpty() ? "" : "more ") + "was launched; correct it, and run this again");
        }
        handover.requireKubeconfigWritable();
    }

    /** A Host's own jump host carries only SSH, so its login succeeds even if etcd could never be reached from here. */
    private void requireRouteToHosts() {
        Optional<HostsSpec> selector =
                files.controlPlaneClass().map(found -> found.getSpec().hosts());
        if (selector.isEmpty() || local.route().proxyAddress().isPresent()) {
            return;
        }
        for (Host host : files.known().objects(Host.class)) {
            HostSpec spec = host.getSpec();
            if (spec.ssh().jumpHost() != null && selector.get().selects(host)) {
                try {
                    local.route()
                            .connect(spec.address(), spec.ssh().portOrDefault(), Duration.ofSeconds(5))
                            .close();
                } catch (IOException e) {
                    throw new InvalidInputException(
                            "--jump-host",
                            "is needed, because this computer reaches Host " + Names.of(host)
                                    + " only through its spec.ssh.jumpHost, which does not carry etcd or the API");
                }
            }
        }
    }

    private void requireNone(Set<String> machines) {
        if (!machines.isEmpty()) {
            throw new CommandException("""
                    the installation %s has instances that were not launched from %s (%s). Nothing was changed.
                      - If slipway create has finished, the cluster is there: use the kubeconfig that it wrote.
                      - If it was begun on another computer, or with another --state-dir, carry on there.
                      - If that state is lost, terminate the instances, and run this again.
                      - If they belong to another cluster, give this one another --installation.""".formatted(state.installation(), state.path(), String.join(", ", machines)));
        }
    }

    private Optional<Kubeconfig> forThisEndpoint() {
        String url = files.cluster().getSpec().controlPlaneOrThrow().endpoint().url();
        return kubeconfig.read().filter(found -> found.server().equals(url));
    }
}
