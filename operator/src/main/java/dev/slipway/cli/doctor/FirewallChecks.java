package dev.slipway.cli.doctor;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.InetAddresses;
import dev.slipway.api.EndpointSpec;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.cloud.doctor.Firewall;
import dev.slipway.cloud.doctor.Peer;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The connections that machines need, held against one class's firewall. */
final class FirewallChecks {
    private static final int HTTPS = 443;
    private static final int ETCD_CLIENTS = 2379;
    private static final int ETCD_PEERS = 2380;
    private static final int KUBELET = 10250;

    private final Firewall firewall;
    private final @Nullable Peer operator;
    private final List<Check> results = new ArrayList<>();

    /** @param operator null if it will run on the control-plane machines */
    FirewallChecks(Firewall firewall, @Nullable Peer operator) {
        this.firewall = firewall;
        this.operator = operator;
    }

    List<Check> results() {
        return results;
    }

    void downloads() {
        out("the internet", Peer.INTERNET, HTTPS);
    }

    void apiServer(String cluster, String url) {
        URI server = URI.create(url);
        String host = requireNonNullElse(server.getHost(), "");
        Peer peer = InetAddresses.isInetAddress(host) ? Peer.of(List.of(host)) : Peer.UNKNOWN;
        int port = server.getPort() < 0 ? HTTPS : server.getPort();
        Check check = firewall.check("outbound connections to " + cluster, Firewall.Direction.EGRESS, peer, port);
        // A rule may allow the server by its group, which its address does not show.
        results.add(
                check.result() == Check.Result.FAILED && namesGroups(port)
                        ? Check.notChecked(
                                check.check(), check.message() + ", unless a rule names its group", check.fix())
                        : check);
    }

    /** The rules in front of a cluster that is not in the files are not known. */
    void existingApiServer(String cluster, String url) {
        apiServer(cluster, url);
        results.add(Check.notChecked(
                "firewall",
                "the rules in front of " + url + " must admit these machines, and are not among their class's",
                "add --launch"));
    }

    void etcd() {
        in("each other", firewall.machines(), ETCD_PEERS);
        out("each other", firewall.machines(), ETCD_PEERS);
        fromOperator(ETCD_CLIENTS);
    }

    void controlPlane(EndpointSpec endpoint) {
        fromOperator(EndpointSpec.MACHINE_PORT);
        in("each other", firewall.machines(), KUBELET);
        if (operator == null) {
            for (int port : List.of(ETCD_CLIENTS, EndpointSpec.MACHINE_PORT)) {
                in("the operator on the other machines", firewall.machines(), port);
                out("each other", firewall.machines(), port);
            }
            apiServer("their cluster", endpoint.url());
        }
        Peer healthChecks = firewall.healthChecks();
        if (healthChecks != null && endpoint.cloud().isPresent()) {
            in("the load balancer's health checks", healthChecks, EndpointSpec.MACHINE_PORT);
        }
    }

    void workers(String name, Peer workers, EndpointSpec endpoint) {
        out(name, workers, KUBELET);
        // Otherwise the connections may come from the load balancer's own addresses.
        if (firewall.healthChecks() != null && endpoint.cloud().isPresent()) {
            in(name, workers, EndpointSpec.MACHINE_PORT);
        }
    }

    void kubelet(Peer controlPlane) {
        in("the control plane", controlPlane, KUBELET);
    }

    private void fromOperator(int port) {
        if (operator == null) {
            in("this computer or its jump host", Peer.UNKNOWN, port);
            return;
        }
        Check check = firewall.check("connections from the operator", Firewall.Direction.INGRESS, operator, port);
        results.add(
                operator.equals(Peer.UNKNOWN) && check.result() != Check.Result.PASSED
                        ? new Check(
                                check.check(),
                                check.result(),
                                check.message(),
                                check.fix() + "; --operator-address gives the command")
                        : check);
    }

    private boolean namesGroups(int port) {
        return firewall.ruleSets().stream()
                .flatMap(set -> set.rules().stream())
                .anyMatch(rule -> rule.direction() == Firewall.Direction.EGRESS
                        && rule.allows()
                        && rule.fromPort() <= port
                        && port <= rule.toPort()
                        && rule.peer().ranges().isEmpty());
    }

    private void in(String from, Peer peer, int port) {
        results.add(firewall.check("connections from " + from, Firewall.Direction.INGRESS, peer, port));
    }

    private void out(String to, Peer peer, int port) {
        results.add(firewall.check("outbound connections to " + to, Firewall.Direction.EGRESS, peer, port));
    }
}
