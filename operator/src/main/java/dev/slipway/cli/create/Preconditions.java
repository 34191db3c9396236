package dev.slipway.cli.create;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Cluster;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.api.Key;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.doctor.DoctorChecks;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.move.Holds;
import dev.slipway.target.connection.Kubeconfig;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.PrintWriter;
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
