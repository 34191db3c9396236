package dev.slipway.cli.recover;

import com.google.common.net.HostAndPort;
import dev.slipway.api.Cluster;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.move.Holds;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.SecretTexts;
import dev.slipway.kube.client.Clients;
import dev.slipway.kube.client.ServerClock;
import dev.slipway.kube.hold.Hold;
import dev.slipway.route.Route;
import dev.slipway.target.client.ApiConnector;
import dev.slipway.target.connection.Kubeconfig;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.stream.Stream;

/** Holds the operator of a cluster that is restored although it may still run. */
final class OldOperator implements AutoCloseable {
    private static final Duration STOPS_WITHIN = Duration.ofMinutes(3);

    private final KubernetesClient client;
    private final Holds holds;
    private final Hold hold;

    private OldOperator(KubernetesClient client, String namespace) {
        this.client = client;
        this.holds = new Holds(client, namespace);
        this.hold = holds.place(
                Recovery.HOLD, null, "slipway recover has begun to restore this cluster; run it again", other -> false);
    }

    /**
     * The endpoint may be what is broken, while the operator uses its own machine's API server, so each is tried.
     *
     * @return empty if no API server serves, in which case no operator can act
     */
    static Optional<OldOperator> hold(LocalCopy copy, OldMembers members, Route route) {
        Cluster cluster = copy.objects().get(Cluster.class, copy.cluster()).orElseThrow();
        Kubeconfig kubeconfig = Kubeconfig.parse(
                SecretTexts.of(copy.secret(cluster.kubeconfigSecret())).getOrDefault(Cluster.KUBECONFIG_KEY, ""));
        Stream<String> machines = members.members().stream()
                .filter(member -> member.status().isPresent())
                .flatMap(member -> OldMembers.addressOf(member.instance()).stream())
                .map(address -> "https://" + HostAndPort.fromParts(address, 6443));
        for (String server :
                Stream.concat(Stream.of(kubeconfig.server()), machines).toList()) {
            Config config = ApiConnector.configOf(kubeconfig);
            config.setMasterUrl(server);
            KubernetesClient client = Clients.create(config, new ServerClock(InstantSource.system()), route);
            try {
                return Optional.of(new OldOperator(client, copy.cluster().namespace()));
            } catch (KubernetesClientException e) {
                client.close();
                if (e.getCode() >= 400 && e.getCode() < 500) {
                    throw new CommandException("cannot hold the cluster's operator: " + ApiErrors.describe(e));
                }
            }
        }
        return Optional.empty();
    }

    void awaitStopped() {
        if (!holds.awaitStopped(hold, STOPS_WITHIN)) {
            throw new CommandException("the cluster's operator has not stopped for the hold, so nothing was changed");
        }
    }

    /** Lets the operator go on, when no machine has been stopped. */
    void release() {
        holds.release(hold);
    }

    @Override
    public void close() {
        client.close();
    }
}
