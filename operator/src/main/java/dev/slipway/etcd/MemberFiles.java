package dev.slipway.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.api.Key;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Situation;
import dev.slipway.etcd.plan.Step;
import dev.slipway.etcd.plan.Urls;
import dev.slipway.handoff.Supplies;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What one machine is handed once it is its turn: certificates for the address that the cloud reports, and the members. */
final class MemberFiles {
    static final String AUTHORITY = "ca";
    static final String PEER = "peer";
    static final String SERVER = "server";
    static final String ENVIRONMENT = "environment";
    static final String RESTORE = "restore";

    private MemberFiles() {}

    static Map<String, byte[]> of(Observation seen, Step.Supply step, Supplies.Request request) {
        Situation situation = seen.situation();
        Host host = situation.host(step.machine()).orElseThrow();
        String address =
                Urls.address(situation.ledger().entry(host.name()).orElseThrow().peerURL());
        Key service = seen.family().cluster().service();
        String qualified = service.name() + "." + service.namespace();
        Instant now = situation.now();
        Instant until = host.facts() == null
                ? now.plus(seen.family().spec().certificates().lifetime())
                : host.facts().expiresAt();
        List<String> serverNames = List.of(
                address,
                "127.0.0.1",
                "localhost",
                service.name(),
                qualified,
                qualified + ".svc",
                qualified + ".svc.cluster.local");
        String environment = String.join(
                "\n",
                "ETCD_NAME=" + host.name(),
                "ETCD_INITIAL_CLUSTER=" + String.join(",", step.peers()),
                "ETCD_INITIAL_CLUSTER_STATE=" + (step.first() ? "new" : "existing"),
                "ETCD_INITIAL_CLUSTER_TOKEN=" + situation.ledger().token(),
                "ETCD_INITIAL_ADVERTISE_PEER_URLS=" + Urls.peer(address),
                "ETCD_LISTEN_PEER_URLS=" + Urls.peer(address),
                "ETCD_ADVERTISE_CLIENT_URLS=" + Urls.client(address),
                "ETCD_LISTEN_CLIENT_URLS=" + Urls.client(address) + "," + Urls.client("127.0.0.1"),
                "ETCD_LISTEN_METRICS_URLS=" + Urls.metrics(address),
                "");
        var newcomer =
                new Tenant.Newcomer(seen.family().machine(host.name()), request, address, seen.authority(), now, until);
        Map<String, byte[]> files = new HashMap<>(Map.of(
                AUTHORITY, seen.authority().certificate().getBytes(UTF_8),
                PEER, newcomer.sign(seen.authority(), PEER, EtcdBoot.PEER_NAME, null, List.of(address)),
                SERVER, newcomer.sign(seen.authority(), SERVER, host.name(), null, serverNames),
                ENVIRONMENT, environment.getBytes(UTF_8),
                RESTORE, (step.first() ? seen.restoreEnvironment() : "").getBytes(UTF_8)));
        if (seen.tenant() != null) {
            files.putAll(seen.tenant().files(requireNonNull(seen.family().spec().controlPlane()), newcomer));
        }
        return files;
    }
}
