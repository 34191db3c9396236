package dev.slipway.etcd.plan;

import dev.slipway.api.EtcdVersion;
import dev.slipway.api.Formats;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.etcd.client.EtcdClient.Member;
import dev.slipway.etcd.client.EtcdClient.Status;
import dev.slipway.etcd.survey.Quorum;
import dev.slipway.etcd.survey.Survey;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the planners may know, and the words that they share for it.
 *
 * @param survey taken since the ledger last changed and since the last call to etcd ended
 */
public record Situation(
        Instant now,
        Goal goal,
        Ledger ledger,
        List<Seat> seats,
        List<Host> hosts,
        Survey survey,
        Recall recall,
        Obstacles obstacles) {
    /**
     * @param replicas null when the user writes the seats
     * @param takenNames those of EtcdMembers that are not this cluster's seats
     */
    public record Goal(
            @Nullable Integer replicas,
            Duration repairAfter,
            Duration joinWithin,
            long quotaBytes,
            Set<String> takenNames) {}

    /**
     * What only this process remembers. Forgetting it delays a repair or repeats a defragmentation, and no more.
     *
     * @param downSince by member ID, and counted only while a quorum is in sight
     * @param defragmented the latest defragmentation, by Machine
     */
    public record Recall(
            Map<String, Instant> downSince, @Nullable Instant noQuorumSince, Map<String, Defragmented> defragmented) {}

    /** @param error null if it succeeded */
    public record Defragmented(
            long revision, Instant at, @Nullable String error) {}

    /**
     * Why a launch, the bootstrap or a roll may not happen now, and what else is in the way.
     *
     * @param snapshotUrl the member that is sending a snapshot; a defragmentation would freeze it until that ends
     * @param keepsHistory whether the user has turned compaction off
     */
    public record Obstacles(
            @Nullable Verdict launch,
            @Nullable Verdict bootstrap,
            @Nullable Verdict roll,
            @Nullable String snapshotUrl,
            boolean keepsHistory) {
        public static final Obstacles NONE = new Obstacles(null, null, null, null, false);
    }

    /** Where a Machine's member stands, from the best to the worst. */
    public enum Standing {
        CURRENT,
        OUTDATED,
        /** Deleted or interrupted, or its seat is deleted, or the Machine or its API server has failed around a member that still works. */
        LEAVING,
        /** Down for longer than the user allows. */
        OVERDUE,
        /** Corrupt, or down on an instance that will not come back. */
        LOST
    }

    /** The lowest release among the voters. */
    public static Optional<EtcdVersion> runningVersion(Ledger ledger, List<Host> hosts, Survey survey) {
        return ledger.voters().stream()
                .flatMap(voter -> survey
                        .status(voter.id())
                        .map(Status::version)
                        .or(() -> hosts.stream()
                                .filter(host -> host.name().equals(voter.machine()))
                                .findFirst()
                                .map(Host::facts)
                                .map(Host.Facts::version))
                        .stream())
                .map(EtcdVersion::parse)
                .min(Comparator.naturalOrder());
    }

    Quorum quorum() {
        return Quorum.of(survey);
    }

    public Optional<Host> host(String machine) {
        return hosts.stream().filter(host -> host.name().equals(machine)).findFirst();
    }

    public Optional<Seat> seat(String name) {
        return seats.stream().filter(seat -> seat.name().equals(name)).findFirst();
    }

    public List<Seat> wantedSeats() {
        return seats.stream().filter(seat -> !seat.isDeleted()).toList();
    }

    Optional<Member> memberOn(String machine) {
        return ledger.entry(machine).flatMap(entry -> survey.member(entry.id()));
    }

    List<Member> strangers() {
        return survey.members().stream()
                .filter(member -> ledger.entryWithId(member.id()).isEmpty())
                .toList();
    }

    boolean isPaused(String machine) {
        return host(machine).filter(Host::paused).isPresent()
                || seat(Host.seatOf(machine)).filter(Seat::paused).isPresent();
    }

    public boolean isSeatWanted(String machine) {
        return seat(Host.seatOf(machine)).filter(seat -> !seat.isDeleted()).isPresent();
    }

    boolean isDownFor(Ledger.Entry voter, Duration time) {
        Instant since = recall.downSince().get(voter.id());
        return !survey.isHealthy(voter.id()) && since != null && !now.isBefore(since.plus(time));
    }

    boolean isOutdated(Host host) {
        return host.needsRenewal(now)
                || seat(host.seat())
                        .map(Seat::order)
                        .filter(order -> !order.isMetBy(host))
                        .isPresent();
    }

    public Standing standing(Ledger.Entry voter) {
        Host host = host(voter.machine()).orElse(null);
        boolean failed = host == null || host.failure() != null;
        if ((failed && !survey.isHealthy(voter.id())) || Corruption.blames(survey, voter.id())) {
            return Standing.LOST;
        }
        if (isDownFor(voter, goal.repairAfter())) {
            return Standing.OVERDUE;
        }
        if (host == null
                || failed
                || host.isDeleted()
                || host.interrupted()
                || !isSeatWanted(host.name())
                || failsToServe(host)) {
            return Standing.LEAVING;
        }
        return isOutdated(host) ? Standing.OUTDATED : Standing.CURRENT;
    }

    /** Whether the API server on the Machine serves, or there is none. */
    boolean serves(String machine) {
        return host(machine).filter(host -> host.outage() != null).isEmpty();
    }

    boolean hasApiServer(String machine) {
        return host(machine).filter(Host::hasApiServer).isPresent();
    }

    boolean isBehindEndpoint(String machine) {
        return host(machine).filter(host -> host.endpoint() == Host.Endpoint.IN).isPresent();
    }

    /** Whether there are other voters, and the API servers of all of them take requests. */
    boolean othersServe(String machine) {
        return ledger.voters().size() > 1
                && ledger.voters().stream()
                        .map(Ledger.Entry::machine)
                        .allMatch(other -> other.equals(machine) || (serves(other) && isBehindEndpoint(other)));
    }

    boolean isFull() {
        return !survey.alarms(Alarm.Kind.NOSPACE).isEmpty();
    }

    boolean isSendingSnapshot(Ledger.Entry voter) {
        return voter.clientUrl().equals(obstacles.snapshotUrl());
    }

    /** While none serves, the cause is the operator's network or the spec, and a new machine would do no better. */
    private boolean failsToServe(Host host) {
        Host.Outage outage = host.outage();
        return outage != null
                && !now.isBefore(outage.since()
                        .plus(goal.repairAfter())
                        .plus(outage.starting() ? goal.joinWithin() : Duration.ZERO))
                && hosts.stream().anyMatch(other -> other.outage() == null && other.failure() == null);
    }

    /** The successor whose API server this voter's must outlast. */
    Optional<Ledger.Entry> awaitedSuccessor(Ledger.Entry voter) {
        return holder(Host.seatOf(voter.machine()))
                .filter(holder -> serves(voter.machine()) && !serves(holder.machine()));
    }

    /** The voter with the best claim to a seat. While one replaces another, there are two. */
    public Optional<Ledger.Entry> holder(String seat) {
        return ledger.voters().stream()
                .filter(voter -> Host.seatOf(voter.machine()).equals(seat))
                .min(Comparator.<Ledger.Entry, Boolean>comparing(voter -> !survey.isHealthy(voter.id()))
                        .thenComparing(this::standing)
                        .thenComparing(voter -> !serves(voter.machine()))
                        .thenComparing(
                                voter -> host(voter.machine())
                                        .map(Host::createdAt)
                                        .orElse(Instant.EPOCH),
                                Comparator.reverseOrder()));
    }

    boolean isReplaced(Ledger.Entry voter) {
        return holder(Host.seatOf(voter.machine())).filter(voter::equals).isEmpty();
    }

    /** Null while the seat is empty. */
    @Nullable
    Standing standing(Seat seat) {
        return holder(seat.name()).map(this::standing).orElse(null);
    }

    /** The Machines that are on their way to a vote, oldest first. */
    List<Host> newcomers() {
        return hosts.stream()
                .filter(host -> !host.isDeleted()
                        && !hasLeft(host)
                        && ledger.entry(host.name()).filter(Ledger.Entry::voter).isEmpty())
                .sorted(Comparator.comparing(Host::createdAt).thenComparing(Host::name))
                .toList();
    }

    /** Its member was removed, and etcd never takes one back. */
    boolean hasLeft(Host host) {
        return survey.hasQuorum()
                && ledger.entry(host.name()).map(Ledger.Entry::id).isPresent()
                && memberOn(host.name()).isEmpty();
    }

    public Optional<Host> newcomer(String seat) {
        return newcomers().stream().filter(host -> host.seat().equals(seat)).findFirst();
    }

    /** Why a Machine that should have joined by now never will. */
    Optional<String> joinFailure(Host host, Instant since, String symptom) {
        if (host.failure() != null) {
            return Optional.of(host.failure());
        }
        return now.isBefore(since.plus(goal.joinWithin()))
                ? Optional.empty()
                : Optional.of("after " + Formats.describe(goal.joinWithin()) + ", "
                        + (host.verdict() != null && host.verdict().state() != Verdict.State.READY
                                ? host.verdict().message()
                                : symptom));
    }
}
