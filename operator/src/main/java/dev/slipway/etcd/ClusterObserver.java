package dev.slipway.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.EtcdVersion;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.backup.Source;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.plan.Host;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.Quotas;
import dev.slipway.etcd.plan.Seat;
import dev.slipway.etcd.plan.Situation;
import dev.slipway.etcd.plan.Upgrades;
import dev.slipway.etcd.plan.Urls;
import dev.slipway.etcd.survey.SnapshotDonor;
import dev.slipway.etcd.survey.Survey;
import dev.slipway.pki.Digests;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers the planners' snapshot. It changes nothing. */
final class ClusterObserver {

    private final EtcdSurroundings world;

    ClusterObserver(EtcdSurroundings world) {
        this.world = world;
    }

    /** Empty while the members are being asked. */
    Optional<Observation> observe(
            Family family, Ledger ledger, Keyring.Keys keys, Census census, ClusterMemory memory) {

        Instant authorityExpiry = keys.authority().expiry();
        List<Host> cached = family.machines().stream()
                .map(machine -> Host.of(machine, false, authorityExpiry))
                .toList();
        Survey survey = memory.connections
                .survey(ledger, urls(ledger, cached), keys.tls())
                .orElse(null);
        if (survey == null) {
            return Optional.empty();
        }
        // A supply does not show in the Machine's status at once.
        List<Host> hosts = family.machines().stream()
                .map(machine -> Host.of(
                        machine,
                        ledger.entry(Names.of(machine)).isPresent()
                                && world.supplies().isSupplied(machine),
                        authorityExpiry))
                .toList();
        EtcdClusterSpec spec = family.spec();
        EtcdVersion running = Situation.runningVersion(ledger, hosts, survey).orElse(null);
        // A restore brings back a cluster that has run, so it is not held to the rules for a new one.
        Optional<Verdict> versionRefusal = running == null && ledger.origin() == Ledger.Origin.RESTORED
                ? Optional.empty()
                : Upgrades.refusal(running, family.cluster())
                        .map(why -> Verdict.stalled("VersionRefused", "spec.version: " + why));
        Optional<Quotas.Refusal> quotaRefusal = Quotas.refusal(spec.quotaBytes(), ledger, hosts, survey);
        Optional<Verdict> refusal = versionRefusal.or(() -> quotaRefusal.map(Quotas.Refusal::verdict));
        // While an edit is refused, repairs go on with the release and the quota that run.
        EtcdVersion version = versionRefusal.isPresent() && running != null ? running : spec.etcdVersion();
        long quotaBytes = quotaRefusal.map(Quotas.Refusal::runningBytes).orElse(spec.quotaBytes());
        SeatDrafter drafter = new SeatDrafter(world, family, version, quotaBytes, keys);
        Instant now = world.clock().instant();
        List<Host> sound = hosts.stream()
                .filter(host -> host.isSound(now)
                        && ledger.entry(host.name())
                                .filter(entry -> survey.isHealthy(entry.id()))
                                .isPresent())
                .toList();
        List<Seat> seats =
                family.seats().stream().map(seat -> drafter.seat(seat, sound)).toList();

        Safekeeping.Seed seed = ledger.clusterID() == null
                ? world.safekeeping().seed(family.cluster())
                : new Safekeeping.Seed(null, "");
        Backups.Report backups = world.safekeeping()
                .tend(
                        family.cluster(),
                        source(family, ledger, survey, keys.tls()),
                        refusal.isPresent() ? null : rollId(ledger, seats, hosts));
        Situation.Obstacles obstacles = new Situation.Obstacles(
                census.gap(),
                refusal.orElse(seed.waiting()),
                refusal.or(() -> ServerSkew.holdsRoll(family, hosts, now))
                        .or(() -> backups.holdsRoll().map(why -> Verdict.waiting("WaitingForSnapshot", why)))
                        .orElse(null),
                backups.streamingFrom().orElse(null),
                EtcdBoot.keepsHistory(spec));
        Situation situation = new Situation(
                now,
                family.goal(othersMembers(family)),
                ledger,
                seats,
                hosts,
                survey,
                memory.recall(survey, now),
                obstacles);
        return Optional.of(new Observation(
                family, situation, keys.authority(), keys.tenant(), drafter.blueprints(), seed.environment(), backups));
    }

    /** Whoever is or may be a member, and any Machine that runs etcd: the ledger may be an old one. */
    private static Set<String> urls(Ledger ledger, List<Host> hosts) {
        Set<String> urls = new TreeSet<>();
        ledger.members().stream()
                .filter(entry -> entry.voter() || ledger.isChanging(entry.machine()))
                .forEach(entry -> urls.add(entry.clientUrl()));
        for (Host host : hosts) {
            boolean leaving = host.isDeleted() && !host.held();
            if (host.address() != null && host.stage() == Host.Stage.SUPPLIED && host.failure() == null && !leaving) {
                urls.add(Urls.client(host.address()));
            }
        }
        return urls;
    }

    private Set<String> othersMembers(Family family) {
        Set<String> names = world.members().all().stream()
                .filter(member ->
                        member.getMetadata().getNamespace().equals(family.key().namespace()))
                .map(Names::of)
                .collect(Collectors.toCollection(HashSet::new));
        family.seats().forEach(seat -> names.remove(Names.of(seat)));
        return names;
    }

    /** Stays the same all through a roll. */
    private static @Nullable String rollId(Ledger ledger, List<Seat> seats, List<Host> hosts) {
        boolean wanted = hosts.stream()
                .filter(host ->
                        ledger.entry(host.name()).filter(Ledger.Entry::voter).isPresent())
                .anyMatch(host -> seats.stream()
                        .anyMatch(seat -> seat.name().equals(host.seat())
                                && seat.order() != null
                                && !seat.order().isMetBy(host)));
        String orders = seats.stream()
                .map(Seat::order)
                .filter(Objects::nonNull)
                .map(order -> order.shape() + (order.zonesAreChosen() ? order.zones() : ""))
                .distinct()
                .sorted()
                .collect(Collectors.joining(" "));
        return wanted ? Digests.base36(Digests.sha256(orders.getBytes(UTF_8)), 10) : null;
    }

    private @Nullable Source source(Family family, Ledger ledger, Survey survey, ClientTls tls) {
        Optional<String> defragmenting =
                ledger.defragmenting(world.clock().instant()).map(Ledger.Entry::clientUrl);
        return SnapshotDonor.choose(
                survey,
                defragmenting.orElse(null),
                url -> world.dialer().dial(url, tls),
                family.cluster().keySecrets().stream().map(Key::name).toList());
    }
}
