package dev.slipway.etcd.plan;

import dev.slipway.api.Verdict;
import dev.slipway.etcd.client.EtcdClient.Member;
import dev.slipway.etcd.client.EtcdClient.Status;
import dev.slipway.etcd.survey.Probe;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Up to the cluster's ID. Machines boot side by side, and one of them, named in the ledger first, is told to start a
 * cluster. If it never serves, no client has been told of it; another is chosen once its instance is gone.
 */
final class BootstrapPlanner {
    private BootstrapPlanner() {}

    static Plan next(Situation seen) {
        Ledger ledger = seen.ledger();
        if (ledger.origin() == Ledger.Origin.FOUND) {
            return find(seen);
        }
        // The ledger is older than its Machines, as after a restore of the API server. One without facts was adopted.
        if (seen.hosts().stream()
                .anyMatch(host -> host.facts() == null
                        || (host.stage() == Host.Stage.SUPPLIED && !ledger.isChanging(host.name())))) {
            return new Step.Write(ledger.found(), null);
        }
        Optional<Step> chore = SeatPlanner.next(seen).or(() -> MachinePlanner.next(seen));
        if (chore.isPresent()) {
            return chore.get();
        }
        return ledger.change() == null ? choose(seen) : follow(seen, ledger.change());
    }

    private static Plan choose(Situation seen) {
        Verdict obstacle = seen.obstacles().launch() == null
                ? seen.obstacles().bootstrap()
                : seen.obstacles().launch();
        if (obstacle != null) {
            return new Rest(obstacle, Rest.SOON);
        }
        return seen.newcomers().stream()
                .filter(host -> host.stage() == Host.Stage.WAITING && !seen.isPaused(host.name()))
                .findFirst()
                .<Plan>map(host -> new Step.Write(
                        seen.ledger().beginToJoin(Ledger.Change.Kind.BOOTSTRAP, host, seen.now()),
                        "Bootstrapping",
                        "starting the cluster on Machine " + host.name()))
                .orElseGet(() -> Diagnosis.explain(seen));
    }

    private static Plan follow(Situation seen, Ledger.Change change) {
        Ledger ledger = seen.ledger();
        Ledger.Entry first = ledger.entry(change.machine()).orElseThrow();
        Host host = seen.host(first.machine()).orElse(null);
        if (host == null) {
            return new Step.Write(ledger.finish().withMembers(List.of()), null);
        }
        if (host.isDeleted()) {
            return host.held()
                    ? new Step.Release(host.name())
                    : Rest.waiting(
                            "Bootstrapping",
                            "waiting for Machine " + host.name() + " to be gone before another starts the cluster",
                            Rest.SOON);
        }
        Status status = serving(seen).findFirst().orElse(null);
        if (status != null) {
            Ledger founded = ledger.withClusterId(status.clusterId())
                    .with(new Ledger.Entry(host.name(), first.peerURL(), status.memberId(), true));
            return new Step.Write(
                    founded.finish().withoutSetback(),
                    "Bootstrapped",
                    "cluster " + status.clusterId() + " serves on Machine " + host.name());
        }
        if (ledger.gaveUpOn(host.name()) || seen.isOutdated(host) || !seen.isSeatWanted(host.name())) {
            return new Step.DeleteMachine(host.name(), "etcd never served on it");
        }
        String symptom = "the operator gets nothing from " + first.clientUrl() + ": "
                + seen.survey().trouble(first.clientUrl());
        Optional<String> failure = seen.joinFailure(host, change.since(), symptom);
        if (failure.isPresent()) {
            return Step.Write.setback(ledger, host, failure.get(), seen.now());
        }
        if (host.stage() == Host.Stage.WAITING) {
            Verdict obstacle = seen.obstacles().bootstrap();
            return obstacle == null
                    ? new Step.Supply(host.name(), List.of(host.name() + "=" + first.peerURL()), true)
                    : new Rest(obstacle, Rest.SOON);
        }
        return Diagnosis.awaitStart("Bootstrapping", seen, host, change, symptom);
    }

    private static Plan find(Situation seen) {
        List<String> ids = serving(seen).map(Status::clusterId).distinct().toList();
        if (ids.size() == 1) {
            return new Step.Write(
                    seen.ledger().withClusterId(ids.get(0)), "Found", "the Machines run the cluster " + ids.get(0));
        }
        return new Rest(
                Verdict.stalled(
                        "ClusterNotFound",
                        "this cluster has run before, and "
                                + (ids.isEmpty()
                                        ? "none of its Machines serves with a quorum"
                                        : "its Machines run different clusters, " + ids)
                                + ", so Slipway changes nothing. Bring the members back, or delete the EtcdCluster and make it again with spec.initialSnapshot"),
                Rest.SOON);
    }

    /** The members that serve under the name of one of the Machines, in whichever cluster. */
    private static Stream<Status> serving(Situation seen) {
        return seen.survey().probes().stream()
                .filter(probe -> probe.members() != null
                        && probe.members().stream().anyMatch(member -> isOurs(seen, probe, member)))
                .map(Probe::requireStatus);
    }

    private static boolean isOurs(Situation seen, Probe probe, Member member) {
        return member.id().equals(probe.requireStatus().memberId())
                && seen.host(member.name()).isPresent();
    }
}
