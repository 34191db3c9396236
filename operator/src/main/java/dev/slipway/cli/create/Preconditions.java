package dev.slipway.cli.create;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Cluster;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.api.Host;
import dev.slipway.api.HostSpec;
import dev.slipway.api.HostsSpec;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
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

    /** The checkpoint has the endpoint's URL under this name. */
    static final String ENDPOINT = "endpoint";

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
        requireNoOtherAttempt();
        // If the file is this cluster's, its instances say more about what has happened.
        if (forThisEndpoint().isEmpty()) {
            handover.requireKubeconfigWritable();
        }
        requireRouteToHosts();
        CompletableFuture<Set<String>> unknown =
                CompletableFuture.supplyAsync(new UnknownInstances(files.known(), state, local)::find);
        CompletableFuture<Boolean> endpointIsTaken = CompletableFuture.supplyAsync(() ->
                state.objects().list(Machine.class).isEmpty() && EndpointInUse.test(files.endpoint(), local.route()));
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
        if (endpointIsTaken.join()) {
            throw new InvalidInputException(
                    "spec.controlPlane.endpoint",
                    "another cluster, or some other server, answers at " + files.endpoint()
                            + " already, so nothing was launched; give this cluster an endpoint of its own");
        }
        if (!passed) {
            throw new CommandException("a check has failed, so nothing "
                    + (state.checkpoint().isEmpty() ? "" : "more ") + "was launched; correct it, and run this again");
        }
        handover.requireKubeconfigWritable();
    }

    /** Under another name, the machines of an earlier run would not be seen, and a second cluster would be made. */
    private void requireNoOtherAttempt() {
        var own = new StateDirectory.Name(state.installation(), state.cluster());
        for (StateDirectory.Name other : local.unfinished()) {
            boolean hasThisEndpoint = local.checkpointOf(other)
                    .flatMap(checkpoint -> checkpoint.value(ENDPOINT))
                    .equals(Optional.of(files.endpoint()));
            if (!other.equals(own)
                    && (hasThisEndpoint
                            || (other.cluster().equals(own.cluster())
                                    && state.checkpoint().isEmpty()))) {
                throw new CommandException("""
                        a command is unfinished for Cluster %1$s of the installation %2$s, which has this cluster's %3$s.
                          - To carry on with it, give the Cluster that name, and use --installation %2$s.
                          - To remove it, run slipway destroy %4$s --namespace %5$s --installation %2$s.
                          - If it is really another cluster, use another --state-dir.""".formatted(
                                other.cluster(),
                                other.installation(),
                                hasThisEndpoint ? "endpoint" : "name",
                                other.cluster().name(),
                                other.cluster().namespace()));
            }
        }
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
        return kubeconfig.read().filter(found -> found.server().equals(files.endpoint()));
    }
}
