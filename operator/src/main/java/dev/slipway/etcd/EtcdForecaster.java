package dev.slipway.etcd;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdMemberSpec;
import dev.slipway.api.EtcdMemberStatus;
import dev.slipway.api.EtcdVersion;
import dev.slipway.api.Formats;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.cloud.connection.ServerShares;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.client.EtcdClient;
import dev.slipway.etcd.machine.ColocatedControlPlane;
import dev.slipway.etcd.machine.MemberMachineTemplate;
import dev.slipway.etcd.plan.EtcdObservation;
import dev.slipway.etcd.plan.EtcdStep;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.MemberMachine;
import dev.slipway.etcd.plan.MemberSlot;
import dev.slipway.etcd.plan.MemberSlotPlanner;
import dev.slipway.etcd.plan.Quotas;
import dev.slipway.etcd.plan.Upgrades;
import dev.slipway.etcd.survey.Probe;
import dev.slipway.etcd.survey.Survey;
import dev.slipway.kube.Json;
import dev.slipway.nodeclass.DesiredRevision;
import dev.slipway.nodeclass.RevisionResolver;
import dev.slipway.pki.CertificateAuthority;
import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs the controller's templates and planners on an edit, with the EtcdMembers' statuses in place of a survey.
 *
 * <p>A Machine's inputs hash depends on the cluster's keys, which the user of a forecast need not be able to read. So
 * both hashes are made with stand-in keys, and each Machine is taken to be current before the edit.
 */
public final class EtcdForecaster {
    private final ColocatedControlPlane controlPlane;
    private final ServerShares servers;
    private final Instant now;
    private @Nullable CertificateAuthority authority;
    private ColocatedControlPlane.@Nullable Keyed controlPlaneKeys;

    public record State(EtcdCluster cluster, List<EtcdMember> members, RevisionResolver revisionResolver) {}

    /** @param replaced in the order of the roll */
    public record MemberChanges(List<String> replaced, int added, List<String> removed, List<String> waits) {}

    public EtcdForecaster(ColocatedControlPlane controlPlane, ServerShares servers, Instant now) {
        this.servers = servers;
        this.controlPlane = controlPlane;
        this.now = now;
    }

    public MemberChanges of(State before, State after, List<Machine> machines) {
        EtcdClusterResources resources = resources(after, machines);
        Ledger ledger =
                Ledger.of(resources.cluster()).orElseGet(() -> Ledger.open(resources.key(), Ledger.Origin.NEW, ""));
        List<MemberMachine> current = resources.machines().stream()
                .map(machine -> current(machine, before))
                .toList();
        Survey survey = survey(ledger, resources);
        EtcdObservation input = withSlotsSettled(
                after,
                resources,
                slots -> new EtcdObservation(
                        now,
                        resources.goal(Set.of()),
                        ledger,
                        slots,
                        current,
                        survey,
                        new EtcdObservation.ProcessMemory(Map.of(), null, Map.of(), Map.of(), Instant.EPOCH),
                        EtcdObservation.Obstacles.NONE));

        Optional<String> refusal = Upgrades.refusal(running(resources), resources.cluster())
                .map(why -> "spec.version: " + why)
                .or(() -> Quotas.refusal(resources.spec().quotaBytes(), ledger, current, survey)
                        .map(Quotas.Refusal::readyState)
                        .filter(readyState -> readyState.state() == ReadyState.State.STALLED)
                        .map(ReadyState::message));
        Set<String> waits = new LinkedHashSet<>();
        refusal.ifPresent(waits::add);
        input.slots().stream()
                .map(MemberSlot::obstacle)
                .filter(Objects::nonNull)
                .forEach(readyState -> waits.add(readyState.message()));

        List<String> leaving = ledger.voters().stream()
                .filter(voter -> input.stateOf(voter) != EtcdObservation.VoterState.CURRENT)
                .filter(voter -> refusal.isEmpty() || input.stateOf(voter) != EtcdObservation.VoterState.OUTDATED)
                .sorted(Comparator.comparing(voter -> survey.leads(voter.id())))
                .map(Ledger.Entry::machine)
                .toList();
        var changes = new MemberChanges(
                leaving.stream().filter(input::isSlotWanted).toList(),
                (int) input.wantedSlots().stream()
                        .filter(slot -> input.voterIn(slot.name()).isEmpty())
                        .count(),
                leaving.stream().filter(machine -> !input.isSlotWanted(machine)).toList(),
                List.of());
        waits.addAll(HostNotes.of(changes, input.wantedSlots(), resources.spec().backup() != null));
        return new MemberChanges(changes.replaced(), changes.added(), changes.removed(), List.copyOf(waits));
    }

    private EtcdObservation withSlotsSettled(
            State state, EtcdClusterResources resources, Function<List<MemberSlot>, EtcdObservation> withSlots) {
        List<MemberSlot> slots = new ArrayList<>();
        resources.members().forEach(member -> slots.add(slot(state, member)));
        while (true) {
            EtcdObservation input = withSlots.apply(List.copyOf(slots));
            EtcdStep step = MemberSlotPlanner.next(input).orElse(null);
            if (step instanceof EtcdStep.CreateSlot create) {
                slots.add(slot(state, create.slot(), null, null));
            } else if (step instanceof EtcdStep.DeleteSlot delete) {
                slots.replaceAll(slot ->
                        slot.name().equals(delete.slot()) ? new MemberSlot(slot.name(), now, false, null, null) : slot);
            } else if (step instanceof EtcdStep.ReleaseSlot release) {
                slots.removeIf(slot -> slot.name().equals(release.slot()));
            } else {
                return input;
            }
        }
    }

    private static EtcdClusterResources resources(State state, List<Machine> machines) {
        Key key = Key.of(state.cluster());
        return EtcdClusterResources.of(
                state.cluster(),
                state.members().stream()
                        .filter(member -> member.clusterKey().equals(key))
                        .toList(),
                machines.stream()
                        .filter(machine -> EtcdClusterResources.clusterOf(machine)
                                .filter(key::equals)
                                .isPresent())
                        .toList());
    }

    private static @Nullable EtcdVersion running(EtcdClusterResources resources) {
        return resources.members().stream()
                .map(member -> member.getStatus().version())
                .filter(Objects::nonNull)
                .map(EtcdVersion::parse)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    private MemberMachine current(Machine machine, State before) {
        String inputsHash = before.members().stream()
                .filter(member ->
                        Key.of(member).equals(Key.of(machine).sibling(MemberMachine.slotOf(Names.of(machine)))))
                .findFirst()
                .map(member -> slot(before, member).desired())
                .map(MemberSlot.Desired::inputsHash)
                .orElse("");
        Machine edited = Json.edit(
                machine,
                Machine.class,
                tree -> tree.withObject("/metadata/annotations").put(Names.REVISION, inputsHash));
        return MemberMachine.of(edited, true, Instant.MAX);
    }

    private MemberSlot slot(State state, EtcdMember member) {
        Optional<Instant> deletedAt = Formats.time(member.getMetadata().getDeletionTimestamp());
        return slot(state, Names.of(member), member.getSpec(), deletedAt.orElse(null));
    }

    private MemberSlot slot(State state, String name, @Nullable EtcdMemberSpec member, @Nullable Instant deletedAt) {
        EtcdCluster cluster = state.cluster();
        MachineSpec spec = MemberMachineTemplate.machineSpec(cluster.getSpec(), member);
        DesiredRevision desired =
                state.revisionResolver().resolve(Key.of(cluster), spec, MemberMachineTemplate.TEMPLATE);
        if (desired instanceof DesiredRevision.Blocked blocked) {
            return new MemberSlot(name, deletedAt, false, null, blocked.readyState());
        }
        try {
            MemberMachineTemplate template = MemberMachineTemplate.of(
                    cluster,
                    spec,
                    ((DesiredRevision.Usable) desired).revision(),
                    cluster.getSpec().versionParsed(),
                    cluster.getSpec().quotaBytes(),
                    standInKeys(cluster));
            MemberSlot slot = new MemberSlot(name, deletedAt, false, template.desired(cluster.getSpec()), null);
            return servers.roomFor(
                            Key.of(cluster).namespace(),
                            cluster.asParent(),
                            template.revision().spec())
                    .map(slot::with)
                    .orElse(slot);
        } catch (InvalidInputException e) {
            return new MemberSlot(name, deletedAt, false, null, ReadyState.invalid(e.problems()));
        }
    }

    private EtcdCa.Keys standInKeys(EtcdCluster cluster) {
        boolean hasControlPlane = cluster.getSpec().controlPlane() != null;
        if (authority == null) {
            authority = CertificateAuthority.read(
                    CertificateAuthority.create("forecast", now, now.plus(Duration.ofDays(365))), now);
        }
        if (hasControlPlane && controlPlaneKeys == null) {
            controlPlaneKeys = controlPlane.open(controlPlane.newKeys("forecast", now), now);
        }
        return new EtcdCa.Keys(
                "", authority, hasControlPlane ? controlPlaneKeys : null, new ClientTls("", "", ""), now);
    }

    private static long bytes(@Nullable String size) {
        return size == null ? 0 : new Quantity(size).getNumericalAmount().longValue();
    }

    private static Survey survey(Ledger ledger, EtcdClusterResources resources) {
        List<EtcdMemberStatus> statuses = resources.members().stream()
                .map(EtcdMember::getStatus)
                .filter(status -> status.memberID() != null)
                .toList();
        String leader = statuses.stream()
                .filter(status -> status.role() == EtcdMemberStatus.Role.LEADER)
                .findFirst()
                .map(EtcdMemberStatus::memberID)
                .orElse(null);
        List<EtcdClient.Member> members = ledger.voters().stream()
                .map(voter -> new EtcdClient.Member(
                        requireNonNullElse(voter.id(), ""), voter.machine(), List.of(), List.of(), false))
                .toList();
        return new Survey(
                "",
                statuses.stream()
                        .filter(status -> Boolean.TRUE.equals(status.healthy()))
                        .map(status -> new EtcdClient.Status(
                                "",
                                requireNonNull(status.memberID()),
                                leader,
                                "",
                                0,
                                0,
                                0,
                                bytes(status.databaseSize()),
                                bytes(status.databaseSizeInUse()),
                                false,
                                false))
                        .map(status -> new Probe("", status, members, List.of(), null, null))
                        .toList());
    }
}
