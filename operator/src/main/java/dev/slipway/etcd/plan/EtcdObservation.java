package dev.slipway.etcd.plan;

import dev.slipway.api.EtcdVersion;
import dev.slipway.api.Formats;
import dev.slipway.api.ReadyState;
import dev.slipway.cloud.Room;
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

/** All that the planners know. The survey began after the ledger last changed and the last call to etcd ended. */
public record EtcdObservation(
        Instant now,
        Goal goal,
        Ledger ledger,
        List<MemberSlot> slots,
        List<MemberMachine> machines,
        Survey survey,
        ProcessMemory memory,
        Obstacles obstacles) {
    /**
     * @param replicas null when the user writes the EtcdMembers
     * @param takenNames the names of the EtcdMembers that are not this cluster's
     */
    public record Goal(
            @Nullable Integer replicas,
            Duration unhealthyFor,
            Duration joinTimeout,
            long quotaBytes,
            Set<String> takenNames) {}

    /**
     * Only this process remembers these. Losing them delays a repair or repeats a defragmentation, and no more.
     *
     * @param downSince by member ID, and counted only while a quorum is visible
     * @param defragmented the latest defragmentation, by Machine
     * @param hostUsableSince by Machine, since when its successor could have used its Host without a break
     * @param attendedSince when a laptop last started or woke
     */
    public record ProcessMemory(
            Map<String, Instant> downSince,
            @Nullable Instant noQuorumSince,
            Map<String, Defragmented> defragmented,
            Map<String, Instant> hostUsableSince,
            Instant attendedSince) {}

    public record Defragmented(
            long revision, Instant at, @Nullable String error) {}

    /**
     * Why a launch, the bootstrap or a roll may not happen now.
     *
     * @param snapshotUrl the member that is sending a snapshot; a defragmentation would block it until that ends
     * @param keepsHistory whether the user has turned compaction off
     * @param backup why no backup allows a member to go before its successor has joined
     */
    public record Obstacles(
            @Nullable ReadyState launch,
            @Nullable ReadyState bootstrap,
            @Nullable ReadyState roll,
            @Nullable String snapshotUrl,
            boolean keepsHistory,
            @Nullable ReadyState backup) {
        public static final Obstacles NONE = new Obstacles(null, null, null, null, false, HostReuse.NO_BACKUPS);
    }

    /** The states are ordered from best to worst, and the planners compare them. */
    public enum VoterState {
        CURRENT,
        OUTDATED,
        /** The member may still work, but its Machine, EtcdMember or API server is going away or has failed. */
        LEAVING,
        OVERDUE,
        /** The member is corrupt, or is down on an instance that will not come back. */
        LOST
    }

    public static Optional<EtcdVersion> runningVersion(Ledger ledger, List<MemberMachine> machines, Survey survey) {
        return ledger.voters().stream()
                .flatMap(voter -> survey
                        .status(voter.id())
                        .map(Status::version)
                        .or(() -> machines.stream()
                                .filter(machine -> machine.name().equals(voter.machine()))
                                .findFirst()
                                .map(MemberMachine::facts)
                                .map(MemberMachine.Facts::version))
                        .stream())
                .map(EtcdVersion::parse)
                .min(Comparator.naturalOrder());
    }

    /** @param asked whether backups are configured, and one was asked for on behalf of the replacement that is due */
    public EtcdObservation withBackup(boolean asked, Optional<String> holdsRoll, Optional<String> streamingFrom) {
        Optional<ReadyState> awaited = holdsRoll.map(why -> ReadyState.waiting("WaitingForSnapshot", why));
        ReadyState roll = Optional.ofNullable(obstacles.roll).or(() -> awaited).orElse(null);
        var all = new Obstacles(
                obstacles.launch,
                obstacles.bootstrap,
                roll,
                streamingFrom.orElse(null),
                obstacles.keepsHistory,
                asked ? awaited.orElse(null) : HostReuse.NO_BACKUPS);
        return new EtcdObservation(now, goal, ledger, slots, machines, survey, memory, all);
    }

    Quorum quorum() {
        return Quorum.of(survey);
    }

    public Optional<MemberMachine> machine(String name) {
        return machines.stream().filter(machine -> machine.name().equals(name)).findFirst();
    }

    public Optional<MemberSlot> slot(String name) {
        return slots.stream().filter(slot -> slot.name().equals(name)).findFirst();
    }

    Optional<Room> roomOf(String slot) {
        return slot(slot).map(MemberSlot::room);
    }

    public List<MemberSlot> wantedSlots() {
        return slots.stream().filter(slot -> !slot.isDeleted()).toList();
    }

    Optional<Member> memberOn(String machine) {
        return ledger.entry(machine).flatMap(entry -> survey.member(entry.id()));
    }

    List<Member> unknownMembers() {
        return survey.members().stream()
                .filter(member -> ledger.entryWithId(member.id()).isEmpty())
                .toList();
    }

    boolean isPaused(String machine) {
        return machine(machine).filter(MemberMachine::paused).isPresent()
                || slot(MemberMachine.slotOf(machine))
                        .filter(MemberSlot::paused)
                        .isPresent();
    }

    public boolean isSlotWanted(String machine) {
        return slot(MemberMachine.slotOf(machine))
                .filter(slot -> !slot.isDeleted())
                .isPresent();
    }

    boolean isDownFor(Ledger.Entry voter, Duration time) {
        Instant since = memory.downSince().get(voter.id());
        return !survey.isHealthy(voter.id())
                && since != null
                && !now.isBefore(attended(since).plus(time));
    }

    boolean isOutdated(MemberMachine machine) {
        return machine.needsRenewal(now)
                || machine.awaitsMaintenance()
                || slot(machine.slot())
                        .map(MemberSlot::desired)
                        .filter(desired -> !desired.isMetBy(machine))
                        .isPresent();
    }

    public VoterState stateOf(Ledger.Entry voter) {
        MemberMachine machine = machine(voter.machine()).orElse(null);
        boolean failed = machine == null || machine.failure() != null;
        if ((failed && !survey.isHealthy(voter.id())) || Corruption.blames(survey, voter.id())) {
            return VoterState.LOST;
        }
        if (isDownFor(voter, goal.unhealthyFor())) {
            return VoterState.OVERDUE;
        }
        if (machine == null
                || failed
                || machine.isDeleted()
                || machine.interrupted()
                || !isSlotWanted(machine.name())
                || failsToServe(machine)) {
            return VoterState.LEAVING;
        }
        return isOutdated(machine) ? VoterState.OUTDATED : VoterState.CURRENT;
    }

    /** This is also true for a Machine that runs no API server. */
    boolean serves(String name) {
        return machine(name).filter(machine -> machine.outage() != null).isEmpty();
    }

    boolean hasApiServer(String machine) {
        return machine(machine).filter(MemberMachine::hasApiServer).isPresent();
    }

    boolean isBehindEndpoint(String name) {
        return machine(name)
                .filter(machine -> machine.endpoint() == MemberMachine.Endpoint.IN)
                .isPresent();
    }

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

    /** While no API server serves, the cause is the operator's network or the spec, and a new Machine cannot help. */
    private boolean failsToServe(MemberMachine machine) {
        MemberMachine.Outage outage = machine.outage();
        return outage != null
                && !now.isBefore(attended(outage.since())
                        .plus(goal.unhealthyFor())
                        .plus(outage.starting() ? goal.joinTimeout() : Duration.ZERO))
                && machines.stream().anyMatch(other -> other.outage() == null && other.failure() == null);
    }

    /** A voter whose API server serves must stay until its successor's does. */
    Optional<Ledger.Entry> awaitedSuccessor(Ledger.Entry voter) {
        return voterIn(MemberMachine.slotOf(voter.machine()))
                .filter(successor -> serves(voter.machine()) && !serves(successor.machine()));
    }

    /** A slot has two voters while one replaces the other. This returns the better one. */
    public Optional<Ledger.Entry> voterIn(String slot) {
        return ledger.voters().stream()
                .filter(voter -> MemberMachine.slotOf(voter.machine()).equals(slot))
                .min(Comparator.<Ledger.Entry, Boolean>comparing(voter -> !survey.isHealthy(voter.id()))
                        .thenComparing(this::stateOf)
                        .thenComparing(voter -> !serves(voter.machine()))
                        .thenComparing(
                                voter -> machine(voter.machine())
                                        .map(MemberMachine::createdAt)
                                        .orElse(Instant.EPOCH),
                                Comparator.reverseOrder()));
    }

    boolean isReplaced(Ledger.Entry voter) {
        return voterIn(MemberMachine.slotOf(voter.machine()))
                .filter(voter::equals)
                .isEmpty();
    }

    @Nullable
    VoterState stateOf(MemberSlot slot) {
        return voterIn(slot.name()).map(this::stateOf).orElse(null);
    }

    List<MemberMachine> joining() {
        return machines.stream()
                .filter(machine -> !machine.isDeleted()
                        && !hasLeft(machine)
                        && ledger.entry(machine.name())
                                .filter(Ledger.Entry::voter)
                                .isEmpty())
                .sorted(Comparator.comparing(MemberMachine::createdAt).thenComparing(MemberMachine::name))
                .toList();
    }

    /** etcd never takes back a member that was removed. */
    boolean hasLeft(MemberMachine machine) {
        return survey.hasQuorum()
                && ledger.entry(machine.name()).map(Ledger.Entry::id).isPresent()
                && memberOn(machine.name()).isEmpty();
    }

    public Optional<MemberMachine> joiningIn(String slot) {
        return joining().stream().filter(machine -> machine.slot().equals(slot)).findFirst();
    }

    /** Nothing joins while a laptop sleeps, and it may wake without a network, so every timeout starts again. */
    private Instant attended(Instant since) {
        return since.isAfter(memory.attendedSince()) ? since : memory.attendedSince();
    }

    Optional<String> joinFailure(MemberMachine machine, Instant since, String symptom) {
        if (machine.failure() != null) {
            return Optional.of(machine.failure());
        }
        return now.isBefore(attended(since).plus(goal.joinTimeout()))
                ? Optional.empty()
                : Optional.of("after " + Formats.describe(goal.joinTimeout()) + ", "
                        + (machine.readyState() != null && machine.readyState().state() != ReadyState.State.READY
                                ? machine.readyState().message()
                                : symptom));
    }
}
