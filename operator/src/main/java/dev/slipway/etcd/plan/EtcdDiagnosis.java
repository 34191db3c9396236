package dev.slipway.etcd.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Formats;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.etcd.plan.EtcdObservation.VoterState;
import dev.slipway.etcd.survey.Quorum;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Explains, for the Ready condition, why the planners have no step to take. */
public final class EtcdDiagnosis {
    /** An election, or a restart of the operator's own network, is over well within this. */
    private static final Duration QUORUM_GRACE = Duration.ofSeconds(30);

    /** etcd usually starts within seconds. After this long, it is no longer probed four times a second. */
    private static final Duration USUAL_START = Duration.ofMinutes(1);

    private EtcdDiagnosis() {}

    static Wait noQuorum(EtcdObservation input) {
        List<Ledger.Entry> voters = input.ledger().voters();
        int needed = Quorum.majority(voters.size());
        long lost = voters.stream()
                .filter(voter -> input.machine(voter.machine())
                        .map(MemberMachine::failure)
                        .isPresent())
                .count();
        long answering = voters.stream()
                .filter(voter -> input.survey().status(voter.id()).isPresent())
                .count();
        String numbers = voters.isEmpty()
                ? "none of the Machines serves with a quorum"
                : answering + " of " + voters.size() + " voters answer, none with a quorum, which needs " + needed
                        + " ("
                        + voters.stream()
                                .map(voter -> voter.machine() + ": " + trouble(input, voter))
                                .collect(Collectors.joining("; "))
                        + ")";
        Instant since = requireNonNullElse(input.memory().noQuorumSince(), input.now());
        boolean wasLost = voters.size() - lost < needed && lost > 0;
        if (!wasLost && input.now().isBefore(since.plus(QUORUM_GRACE))) {
            return Wait.waiting("NoQuorum", "waiting for a quorum: " + numbers, Wait.SOON);
        }
        return new Wait(
                ReadyState.stalled(
                        Reason.QUORUM_LOST,
                        numbers + ". Slipway changes nothing. "
                                + (wasLost
                                        ? "The instances are gone for good: apply"
                                        : "Bring the members back, or let the operator reach port " + Urls.CLIENT_PORT
                                                + " on them. If they are gone for good, apply")
                                + " an EtcdRestore for the cluster ID "
                                + input.ledger().clusterID()),
                Wait.SOON);
    }

    /** Even with a quorum, nothing is changed while a member is unknown or the members' data disagrees. */
    static Optional<Wait> unsafeToAct(EtcdObservation input) {
        if (!input.unknownMembers().isEmpty()) {
            String unknown = input.unknownMembers().stream()
                    .map(member -> member.id() + " at " + String.join(",", member.peerUrls()))
                    .collect(Collectors.joining(" and "));
            return Optional.of(new Wait(
                    ReadyState.stalled(
                            "UnknownMember",
                            "the member " + unknown
                                    + " belongs to no Machine, so Slipway changes nothing; restore its Machine, or run etcdctl member remove"),
                    Wait.SOON));
        }
        return Corruption.disagreement(input.survey())
                .map(
                        hashes -> Wait.stalled(
                                "Corrupt",
                                "there is a corruption alarm, and no majority of members without one agrees on the data: "
                                        + hashes
                                        + ". Slipway changes nothing. Remove the odd member and disarm the alarm with etcdctl, or apply an EtcdRestore"));
    }

    static Wait awaitStart(
            String reason, EtcdObservation input, MemberMachine machine, Ledger.Change change, String symptom) {
        boolean early = input.now().isBefore(change.since().plus(USUAL_START));
        // Every start fails some probes, and a direct handoff's listener answers them with a certificate of its own.
        ReadyState own = machine.readyState();
        String cause = own != null && own.is(Reason.WAITING_FOR_HANDOFF) ? own.message() : symptom;
        String message = "waiting for etcd to start on Machine " + machine.name() + (early ? "" : "; " + cause);
        return new Wait(
                stalledMachine(machine).orElseGet(() -> ReadyState.waiting(reason, message)),
                early ? Wait.AT_ONCE : Wait.SOON);
    }

    static Wait explain(EtcdObservation input) {
        ReadyState readyState = DatabaseDiagnosis.alarm(input)
                .or(() -> down(input))
                .or(() -> noSlots(input))
                .or(() -> draining(input))
                .or(() -> HostReuse.explain(input))
                .or(() -> arriving(input))
                .or(() -> unfilled(input))
                .or(() -> departing(input))
                .or(() -> DatabaseDiagnosis.failedDefragmentation(input))
                .or(() -> Optional.ofNullable(input.obstacles().roll()).filter(Quotas.AWAITING_DEFRAGMENTATION::equals))
                .orElseGet(() -> ReadyState.ready("Healthy", input.quorum().describe() + availableUpdate(input)));
        return new Wait(readyState, readyState.state() == ReadyState.State.RECONCILING ? Wait.SOON : Wait.SETTLED);
    }

    public static String trouble(EtcdObservation input, Ledger.Entry entry) {
        return input.machine(entry.machine())
                .map(MemberMachine::failure)
                .orElseGet(() -> input.survey().trouble(entry.clientUrl()));
    }

    private static String availableUpdate(EtcdObservation input) {
        String older = input.machines().stream()
                .filter(MemberMachine::hasOlderDefaults)
                .map(MemberMachine::name)
                .collect(Collectors.joining(", "));
        return older.isEmpty()
                ? ""
                : ". An update is available: to give them Slipway's present defaults, delete the Machines " + older;
    }

    public static Optional<ReadyState> down(EtcdObservation input) {
        return input.ledger().voters().stream()
                .filter(voter -> !input.survey().isHealthy(voter.id()))
                .findFirst()
                .map(voter -> down(input, voter));
    }

    private static ReadyState down(EtcdObservation input, Ledger.Entry voter) {
        Optional<ReadyState> successor = input.stateOf(voter) == VoterState.OVERDUE
                ? arriving(input).or(() -> unfilled(input))
                : Optional.empty();
        String outlook = HostReuse.isOneOfTheLastTwo(input, voter)
                ? "It is one of the last two members, so it stays; let the operator reach it"
                : successor
                        .map(next -> "To replace it: " + next.message())
                        .orElse("It is replaced once it has been down for "
                                + Formats.describe(input.goal().unhealthyFor()));
        return new ReadyState(
                successor.map(ReadyState::state).orElse(ReadyState.State.RECONCILING),
                Reason.MEMBER_DOWN.value(),
                "the member on Machine " + voter.machine() + " is down (" + trouble(input, voter) + "); "
                        + input.quorum().describe() + ". " + outlook + heldDeletion(input));
    }

    private static String heldDeletion(EtcdObservation input) {
        return input.ledger().voters().stream()
                .filter(voter -> input.survey().isHealthy(voter.id()) && input.stateOf(voter) == VoterState.LEAVING)
                .findFirst()
                .map(voter -> ". The deletion of " + voter.machine() + " waits"
                        + input.quorum()
                                .checkRemoval(requireNonNull(voter.id()))
                                .map(why -> ": " + why)
                                .orElse(" until every voter is healthy"))
                .orElse("");
    }

    private static Optional<ReadyState> noSlots(EtcdObservation input) {
        if (!input.wantedSlots().isEmpty()) {
            return Optional.empty();
        }
        String cure = "an EtcdMember with spec.etcdClusterName: "
                + input.ledger().cluster().name();
        return Optional.of(
                input.ledger().clusterID() == null
                        ? ReadyState.waiting("NoMembers", "waiting for " + cure)
                        : ReadyState.stalled(
                                "NoMembers",
                                "every EtcdMember is deleted, which would leave 0 of "
                                        + input.ledger().voters().size() + " voters, so they all stay; write " + cure
                                        + ", or delete the EtcdCluster"));
    }

    private static Optional<ReadyState> draining(EtcdObservation input) {
        return MembershipPlanner.surplus(input)
                .flatMap(voter -> input.awaitedSuccessor(voter)
                        .map(successor -> ReadyState.waiting(
                                Reason.WAITING_FOR_API_SERVER,
                                "waiting for the API server on Machine " + successor.machine() + " to serve, before "
                                        + voter.machine() + " leaves"))
                        .or(() -> input.machine(voter.machine()).map(EtcdDiagnosis::awaitDrain)));
    }

    private static ReadyState awaitDrain(MemberMachine machine) {
        return stalledMachine(machine)
                .filter(unused -> requireNonNull(machine.readyState()).is(Reason.WAITING_FOR_OPERATOR))
                .orElseGet(() -> awaitMachine("RemovingMember", machine, "be drained"));
    }

    private static Optional<ReadyState> arriving(EtcdObservation input) {
        return input.joining().stream()
                .map(machine ->
                        stalledMachine(machine).orElseGet(() -> awaitMachine("WaitingForMachine", machine, "boot")))
                .max(Comparator.comparing(ReadyState::state));
    }

    private static Optional<ReadyState> unfilled(EtcdObservation input) {
        Optional<ReadyState> blocked = input.wantedSlots().stream()
                .map(MemberSlot::obstacle)
                .filter(Objects::nonNull)
                .findFirst();
        Optional<MemberSlot> unfilled = MemberMachinePlanner.vacancies(input).stream()
                .findFirst()
                .or(() -> input.wantedSlots().stream()
                        .filter(slot -> input.stateOf(slot) == VoterState.OUTDATED)
                        .findFirst());
        return blocked.or(() -> unfilled.map(slot -> notLaunched(input, slot)))
                .or(() -> Optional.ofNullable(input.obstacles().roll())
                        .filter(readyState -> readyState.state() == ReadyState.State.STALLED));
    }

    private static ReadyState notLaunched(EtcdObservation input, MemberSlot slot) {
        return Optional.ofNullable(input.obstacles().launch())
                .or(() -> MemberMachinePlanner.backoff(input, slot).map(EtcdDiagnosis::backingOff))
                .or(() -> Optional.ofNullable(input.obstacles().roll())
                        .filter(unused -> input.stateOf(slot) == VoterState.OUTDATED))
                .orElseGet(() -> ReadyState.waiting(
                        Reason.PAUSED,
                        "waiting for the annotation " + Names.PAUSED + " to be removed from EtcdMember " + slot.name()
                                + " and its Machine"));
    }

    private static ReadyState backingOff(Ledger.FailedJoin failed) {
        return new ReadyState(
                failed.count() > 1 ? ReadyState.State.STALLED : ReadyState.State.RECONCILING,
                "JoinFailed",
                "Machine " + failed.machine() + " failed to join (" + failed.count() + " in a row): " + failed.cause()
                        + ". The next try is at " + failed.retryAt());
    }

    private static Optional<ReadyState> departing(EtcdObservation input) {
        return input.machines().stream()
                .filter(MemberMachine::isDeleted)
                .findFirst()
                .map(machine -> stalledMachine(machine)
                        .filter(unused -> machine.gotHostAt() != null)
                        .orElseGet(() -> awaitMachine("RemovingMachine", machine, "be gone")))
                .or(() -> input.slots().stream()
                        .filter(MemberSlot::isDeleted)
                        .findFirst()
                        .map(slot ->
                                ReadyState.waiting("RemovingMember", "waiting to remove EtcdMember " + slot.name())));
    }

    static Optional<ReadyState> stalledMachine(MemberMachine machine) {
        return Optional.ofNullable(machine.readyState())
                .filter(readyState -> readyState.state() == ReadyState.State.STALLED)
                .map(readyState -> ReadyState.stalled(
                        "MachineStalled", "Machine " + machine.name() + ": " + readyState.message()));
    }

    private static ReadyState awaitMachine(String reason, MemberMachine machine, String what) {
        return ReadyState.waiting(
                reason,
                "waiting for Machine " + machine.name() + " to " + what
                        + (machine.readyState() == null
                                ? ""
                                : " (" + machine.readyState().reason() + ")"));
    }
}
