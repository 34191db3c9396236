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
import dev.slipway.api.Verdict;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.client.EtcdClient;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.Quotas;
import dev.slipway.etcd.plan.Seat;
import dev.slipway.etcd.plan.SeatPlanner;
import dev.slipway.etcd.plan.Situation;
import dev.slipway.etcd.plan.Step;
import dev.slipway.etcd.plan.Upgrades;
import dev.slipway.etcd.survey.Probe;
import dev.slipway.etcd.survey.Survey;
import dev.slipway.kube.Json;
import dev.slipway.nodeclass.Draft;
import dev.slipway.nodeclass.Drafts;
import dev.slipway.pki.Authority;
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
 * Runs the controller's own blueprints and planners on an edit, with the members' last statuses in place of a survey.
 *
 * <p>A machine's shape depends on the cluster's keys, which whoever asks for a forecast should not be able to read. So
 * the shapes before and after the edit are both made with stand-in keys, and each machine is taken to be current before it.
 */
public final class EtcdForecaster {
    private final Tenant tenant;
    private final Instant now;
    private @Nullable Authority authority;
    private Tenant.@Nullable Keyed tenantKeys;

    /** @param drafts from the classes of the same moment */
    public record State(EtcdCluster cluster, List<EtcdMember> members, Drafts drafts) {}

    /** @param replaced in order, one at a time */
    public record Outcome(List<String> replaced, int added, List<String> removed, List<String> waits) {}

    public EtcdForecaster(Tenant tenant, Instant now) {
        this.tenant = tenant;
        this.now = now;
    }

    public Outcome of(State before, State after, List<Machine> machines) {
        Family family = family(after, machines);
        Ledger ledger = Ledger.of(family.cluster()).orElseGet(() -> Ledger.open(family.key(), Ledger.Origin.NEW, ""));
        List<Host> hosts = family.machines().stream()
                .map(machine -> current(machine, before))
                .toList();
        Survey survey = survey(ledger, family);
        Situation seen = withSeatsSettled(
                after,
                family,
                seats -> new Situation(
                        now,
                        family.goal(Set.of()),
                        ledger,
                        seats,
                        hosts,
                        survey,
                        new Situation.Recall(Map.of(), null, Map.of()),
                        Situation.Obstacles.NONE));

        Optional<String> refusal = Upgrades.refusal(running(family), family.cluster())
                .map(why -> "spec.version: " + why)
                .or(() -> Quotas.refusal(family.spec().quotaBytes(), ledger, hosts, survey)
                        .map(Quotas.Refusal::verdict)
                        .filter(verdict -> verdict.state() == Verdict.State.STALLED)
                        .map(Verdict::message));
        Set<String> waits = new LinkedHashSet<>();
        refusal.ifPresent(waits::add);
        seen.seats().stream()
                .map(Seat::obstacle)
                .filter(Objects::nonNull)
                .forEach(verdict -> waits.add(verdict.message()));

        List<String> leaving = ledger.voters().stream()
                .filter(voter -> seen.standing(voter) != Situation.Standing.CURRENT)
                .filter(voter -> refusal.isEmpty() || seen.standing(voter) != Situation.Standing.OUTDATED)
                .sorted(Comparator.comparing(voter -> survey.leads(voter.id())))
                .map(Ledger.Entry::machine)
                .toList();
        return new Outcome(
                leaving.stream().filter(seen::isSeatWanted).toList(),
                (int) seen.wantedSeats().stream()
                        .filter(seat -> seen.holder(seat.name()).isEmpty())
                        .count(),
                leaving.stream().filter(machine -> !seen.isSeatWanted(machine)).toList(),
                List.copyOf(waits));
    }

    /** Takes all of {@link SeatPlanner}'s steps. */
    private Situation withSeatsSettled(State state, Family family, Function<List<Seat>, Situation> withSeats) {
        List<Seat> seats = new ArrayList<>();
        family.seats().forEach(member -> seats.add(seat(state, member)));
        while (true) {
            Situation seen = withSeats.apply(List.copyOf(seats));
            Step step = SeatPlanner.next(seen).orElse(null);
            if (step instanceof Step.CreateSeat create) {
                seats.add(seat(state, create.seat(), null, null));
            } else if (step instanceof Step.DeleteSeat delete) {
                seats.replaceAll(seat ->
                        seat.name().equals(delete.seat()) ? new Seat(seat.name(), now, false, null, null) : seat);
            } else if (step instanceof Step.ReleaseSeat release) {
                seats.removeIf(seat -> seat.name().equals(release.seat()));
            } else {
                return seen;
            }
        }
    }

    private static Family family(State state, List<Machine> machines) {
        Key key = Key.of(state.cluster());
        return Family.of(
                state.cluster(),
                state.members().stream()
                        .filter(member -> member.clusterKey().equals(key))
                        .toList(),
                machines.stream()
                        .filter(machine ->
                                Family.clusterOf(machine).filter(key::equals).isPresent())
                        .toList());
    }

    private static @Nullable EtcdVersion running(Family family) {
        return family.seats().stream()
                .map(member -> member.getStatus().version())
                .filter(Objects::nonNull)
                .map(EtcdVersion::parse)
                .min(Comparator.naturalOrder())
                .orElse(null);
    }

    private Host current(Machine machine, State before) {
        String shape = before.members().stream()
                .filter(member -> Key.of(member).equals(Key.of(machine).sibling(Host.seatOf(Names.of(machine)))))
                .findFirst()
                .map(member -> seat(before, member).order())
                .map(Seat.Order::shape)
                .orElse("");
        return Host.of(
                Json.edit(
                        machine,
                        Machine.class,
                        tree -> tree.withObject("/metadata/annotations").put(Names.REVISION, shape)),
                true,
                Instant.MAX);
    }

    private Seat seat(State state, EtcdMember member) {
        return seat(
                state,
                Names.of(member),
                member.getSpec(),
                Formats.time(member.getMetadata().getDeletionTimestamp()).orElse(null));
    }

    private Seat seat(State state, String name, @Nullable EtcdMemberSpec member, @Nullable Instant deletedAt) {
        EtcdCluster cluster = state.cluster();
        MachineSpec spec = Blueprint.machineSpec(cluster.getSpec(), member);
        Draft draft = state.drafts().draft(Key.of(cluster), spec, Blueprint.TEMPLATE);
        if (draft instanceof Draft.Blocked blocked) {
            return new Seat(name, deletedAt, false, null, blocked.verdict());
        }
        try {
            Blueprint blueprint = Blueprint.of(
                    cluster,
                    spec,
                    ((Draft.Usable) draft).revision(),
                    cluster.getSpec().etcdVersion(),
                    cluster.getSpec().quotaBytes(),
                    standInKeys(cluster));
            return new Seat(name, deletedAt, false, blueprint.order(cluster.getSpec()), null);
        } catch (InvalidInputException e) {
            return new Seat(name, deletedAt, false, null, Verdict.invalid(e.problems()));
        }
    }

    private Keyring.Keys standInKeys(EtcdCluster cluster) {
        boolean hasTenant = cluster.getSpec().controlPlane() != null;
        if (authority == null) {
            authority = Authority.read(Authority.create("forecast", now, now.plus(Duration.ofDays(365))), now);
        }
        if (hasTenant && tenantKeys == null) {
            tenantKeys = tenant.open(tenant.newKeys("forecast", now), now);
        }
        return new Keyring.Keys("", authority, hasTenant ? tenantKeys : null, new ClientTls("", "", ""), now);
    }

    private static long bytes(@Nullable String size) {
        return size == null ? 0 : new Quantity(size).getNumericalAmount().longValue();
    }

    private static Survey survey(Ledger ledger, Family family) {
        List<EtcdMemberStatus> statuses = family.seats().stream()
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
