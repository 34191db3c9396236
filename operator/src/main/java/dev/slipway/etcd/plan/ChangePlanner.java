package dev.slipway.etcd.plan;

import static java.util.Objects.requireNonNull;

import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.etcd.client.EtcdClient.Member;
import dev.slipway.etcd.client.EtcdClient.Status;
import dev.slipway.etcd.survey.Probe;
import dev.slipway.etcd.survey.Survey;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries the stored change through. It trusts no reply: how far the change has got is read from the membership each time,
 * and the quorum is counted again before every call.
 */
final class ChangePlanner {
    /** etcd promotes at 90% of the leader's log, which on an old cluster is millions of entries behind. */
    private static final long CAUGHT_UP = 5_000;

    /** For clients to leave an endpoint that is no longer published. */
    private static final Duration CLIENTS_LEAVE = Duration.ofSeconds(2);

    /** How long a removal that has become unsafe stays stored, in case that passes. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** How long a removal, or a full cluster, waits for a machine to be taken out of the endpoint. */
    private static final Duration LEAVES_ENDPOINT = Duration.ofMinutes(2);

    /** From the start of a removal until the API server on that machine has shut down. */
    private static final Duration API_SERVER_STOPS = Duration.ofSeconds(20);

    private ChangePlanner() {}

    static Plan next(Situation seen, Ledger.Change change) {
        Ledger.Entry entry = seen.ledger().entry(change.machine()).orElseThrow();
        Member member = seen.survey().member(entry.id()).orElse(null);
        return switch (change.kind()) {
            case BOOTSTRAP -> finish(seen);
            case ADD -> add(seen, change, entry, member);
            case REMOVE -> member == null ? removed(seen, change) : remove(seen, change, member);
            case DEFRAGMENT -> member == null ? finish(seen) : defragment(seen, change, entry, member);
        };
    }

    private static Plan add(Situation seen, Ledger.Change change, Ledger.Entry entry, @Nullable Member member) {
        Ledger ledger = seen.ledger();
        if (entry.voter()) {
            return new Step.Write(
                    ledger.finish().withoutSetback(),
                    "MemberPromoted",
                    "the member on Machine " + entry.machine() + " votes");
        }
        Host host = seen.host(entry.machine()).orElse(null);
        Status status = seen.survey().status(entry.id()).orElse(null);
        Ledger undoing =
                member == null ? ledger.finish() : ledger.begin(Ledger.Change.Kind.REMOVE, entry.machine(), seen.now());
        if (host == null
                || host.isDeleted()
                || host.interrupted()
                || !seen.isSeatWanted(host.name())
                || (status == null && seen.isOutdated(host))) {
            return new Step.Write(undoing, "JoinCancelled", "Machine " + entry.machine() + " is no longer wanted");
        }
        String symptom = status == null
                ? "the operator gets nothing from " + entry.clientUrl() + ": "
                        + seen.survey().trouble(entry.clientUrl())
                : "it is " + seen.survey().lag(status) + " entries behind";
        Optional<Step> promotion =
                member == null || status == null ? Optional.empty() : promotion(seen, host, member, status);
        // A learner that has caught up is promoted however late: the delay may have been the operator's.
        Optional<String> failure = seen.joinFailure(host, change.since(), symptom);
        if (failure.isPresent() && (promotion.isEmpty() || host.failure() != null)) {
            return Step.Write.setback(undoing, host, failure.get(), seen.now());
        }
        if (member == null) {
            boolean possible = entry.id() == null
                    && seen.quorum().isWhole()
                    && seen.survey().members().stream().noneMatch(Member::learner);
            return possible ? new Step.AddLearner(seen.survey().via(null), host.name(), entry.peerURL()) : finish(seen);
        }
        if (host.stage() == Host.Stage.WAITING) {
            return new Step.Supply(host.name(), peers(seen), false);
        }
        if (status == null) {
            return Diagnosis.awaitStart("LearnerNotStarted", seen, host, change, symptom);
        }
        return promotion
                .<Plan>map(step -> step)
                .orElseGet(() -> Rest.waiting(
                        "LearnerCatchingUp",
                        "waiting to promote the learner on Machine " + host.name() + ": "
                                + seen.quorum().checkPromotion().orElse("it is catching up"),
                        Rest.AT_ONCE));
    }

    private static Optional<Step> promotion(Situation seen, Host host, Member member, Status status) {
        boolean ready = !member.name().isEmpty()
                && status.leaderId() != null
                && seen.survey().lag(status) <= CAUGHT_UP
                && seen.quorum().checkPromotion().isEmpty();
        return ready
                ? Optional.of(new Step.Promote(seen.survey().via(null), host.name(), member.id()))
                : Optional.empty();
    }

    private static List<String> peers(Situation seen) {
        return seen.ledger().members().stream()
                .filter(entry -> seen.memberOn(entry.machine()).isPresent())
                .map(entry -> entry.machine() + "=" + entry.peerURL())
                .toList();
    }

    private static Plan remove(Situation seen, Ledger.Change change, Member member) {
        Optional<String> refusal = seen.quorum().checkRemoval(member.id());
        if (refusal.isPresent()) {
            // Kept for ever, it would stand in the way of removing the voter that has since died.
            return seen.now().isBefore(change.since().plus(PATIENCE))
                    ? Rest.waiting("RemovalRefused", refusal.get(), Rest.SOON)
                    : new Step.Write(seen.ledger().finish(), "RemovalWithdrawn", refusal.get());
        }
        return prepare(seen, change, member)
                .orElseGet(() -> new Step.Remove(seen.survey().via(member.id()), change.machine(), member.id()));
    }

    /** The removal makes the machine stop its API server, and not every cloud waits for that when it terminates. */
    private static Plan removed(Situation seen, Ledger.Change change) {
        boolean stopping = seen.host(change.machine())
                .filter(host -> host.hasApiServer() && host.outage() == null && host.failure() == null)
                .filter(host -> host.presence() == Host.Presence.DRAINED)
                .isPresent();
        if (stopping
                && seen.quorum().isWhole()
                && seen.now().isBefore(change.since().plus(API_SERVER_STOPS))) {
            return Rest.waiting(
                    "RemovingMember",
                    "waiting for the API server on Machine " + change.machine() + " to stop",
                    Rest.SOON);
        }
        return new Step.Write(
                seen.ledger().finish(), "MemberRemoved", "the member on Machine " + change.machine() + " is out");
    }

    private static Plan defragment(Situation seen, Ledger.Change change, Ledger.Entry entry, Member member) {
        Situation.Defragmented defragmented = seen.recall().defragmented().get(change.machine());
        boolean late = seen.ledger().defragmenting(seen.now()).isEmpty();
        if (!seen.survey().isHealthy(member.id())) {
            boolean lost = seen.host(change.machine())
                    .filter(host -> host.failure() == null)
                    .isEmpty();
            return late || lost
                    ? finish(seen)
                    : Rest.waiting(
                            "Defragmenting",
                            "waiting for Machine " + change.machine() + " to serve again after defragmenting",
                            Rest.SOON);
        }
        if (late
                || !seen.quorum().isWhole()
                || !CarePlanner.mayFreeze(seen, entry)
                || !seen.survey().alarms(Alarm.Kind.CORRUPT).isEmpty()
                || (defragmented != null && !defragmented.at().isBefore(change.since()))) {
            return finish(seen);
        }
        Probe probe = seen.survey().probe(member.id()).orElseThrow();
        return prepare(seen, change, member)
                .orElseGet(() -> new Step.Defragment(
                        probe.url(),
                        change.machine(),
                        probe.requireStatus().revision(),
                        seen.isFull() && !seen.obstacles().keepsHistory()
                                ? Compaction.of(Quotas.of(seen, entry), seen.hasApiServer(entry.machine()))
                                : null));
    }

    /** Leadership moves first: a leader that stops would stall every write until an election ends. */
    private static Optional<Plan> prepare(Situation seen, Ledger.Change change, Member member) {
        Survey survey = seen.survey();
        if (!survey.isHealthy(member.id())) {
            return Optional.empty();
        }
        Optional<Ledger.Entry> heir = seen.ledger().voters().stream()
                .filter(voter -> !member.id().equals(voter.id()) && survey.isHealthy(voter.id()))
                .min(Comparator.comparing(voter -> seen.standing(voter)));
        if (survey.leads(member.id()) && heir.isPresent()) {
            return Optional.of(new Step.MoveLeader(
                    survey.probe(member.id()).orElseThrow().url(),
                    heir.get().machine(),
                    requireNonNull(heir.get().id())));
        }
        Duration left = Duration.between(seen.now(), change.since().plus(CLIENTS_LEAVE));
        String reason = change.kind() == Ledger.Change.Kind.REMOVE ? "RemovingMember" : "Defragmenting";
        if (awaitsEndpoint(seen, change)) {
            return Optional.of(Rest.waiting(
                    reason, "waiting for Machine " + change.machine() + " to be taken out of the endpoint", Rest.SOON));
        }
        if (left.isNegative() || left.isZero()) {
            return Optional.empty();
        }
        return Optional.of(Rest.waiting(reason, "waiting for clients to leave Machine " + change.machine(), left));
    }

    /** The Cluster's controller sees the change in the ledger, and takes the machine out. */
    private static boolean awaitsEndpoint(Situation seen, Ledger.Change change) {
        if (!seen.isBehindEndpoint(change.machine())) {
            return false;
        }
        boolean inTime = seen.now().isBefore(change.since().plus(LEAVES_ENDPOINT));
        return change.kind() == Ledger.Change.Kind.REMOVE
                ? inTime
                : !seen.isFull() || (inTime && seen.othersServe(change.machine()));
    }

    private static Step finish(Situation seen) {
        return new Step.Write(seen.ledger().finish(), null);
    }
}
