package dev.slipway.etcd.external;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.BackupStatus;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdClusterStatus;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdMemberSpec;
import dev.slipway.api.EtcdMemberStatus;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.EtcdSurroundings;
import dev.slipway.etcd.client.EtcdClient.Member;
import dev.slipway.etcd.survey.Probe;
import dev.slipway.etcd.survey.Quorum;
import dev.slipway.etcd.survey.Statuses;
import dev.slipway.etcd.survey.Survey;
import dev.slipway.kube.Owners;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a watched cluster in its status, and each of its members as an EtcdMember. */
final class ExternalReporter {
    /** Short enough to follow the cluster's name in an object's. */
    private static final String USABLE_NAME =
            "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?([.][a-z0-9]([-a-z0-9]{0,28}[a-z0-9])?){0,4}";

    private final EtcdSurroundings world;

    /** @param access null when the spec is unusable */
    record View(
            EtcdCluster cluster,
            @Nullable Access access,
            Survey survey,
            Map<String, Instant> expiries,
            List<Machine> machines) {}

    ExternalReporter(EtcdSurroundings world) {
        this.world = world;
    }

    void report(View view, Verdict verdict, @Nullable BackupStatus backup) {
        EtcdCluster cluster = view.cluster();
        Map<String, Member> wanted = names(cluster, view.survey());
        int shown = wanted.size();
        if (view.survey().hasQuorum() && view.survey().isConsistent()) {
            mirror(cluster, wanted.keySet());
        } else {
            shown = (int) members(cluster).filter(cluster::isParentOf).count();
        }
        members(cluster).forEach(member -> write(member, view, wanted.get(Names.of(member)), verdict));
        EtcdClusterStatus status = status(view, verdict, wanted, shown, backup);
        if (!status.equals(cluster.getStatus())) {
            world.clusters().writeStatus(cluster, status);
            world.events().newRisks(cluster, cluster.getStatus().conditions(), verdict.risks());
            boolean isNews = Verdict.of(cluster.getStatus().conditions())
                    .filter(old -> old.withRisks(verdict.risks()).equals(verdict))
                    .isEmpty();
            if (isNews && verdict.state() == Verdict.State.STALLED) {
                world.events().warning(cluster, verdict.reason(), verdict.message());
            }
        }
    }

    /** Makes and deletes the cluster's own EtcdMembers until they have just these names. */
    void mirror(EtcdCluster cluster, Set<String> names) {
        members(cluster)
                .filter(member -> cluster.isParentOf(member) && !member.isMarkedForDeletion())
                .filter(member -> !names.contains(Names.of(member)))
                .forEach(world.members()::delete);
        for (String name : names) {
            if (!cluster.isMarkedForDeletion()
                    && world.members().get(Key.of(cluster).sibling(name)).isEmpty()) {
                EtcdMember member = new EtcdMember();
                member.setMetadata(new ObjectMetaBuilder()
                        .withNamespace(cluster.getMetadata().getNamespace())
                        .withName(name)
                        .addToAnnotations(Names.PARENT, cluster.asParent())
                        .withOwnerReferences(Owners.controlledBy(cluster))
                        .build());
                member.setSpec(new EtcdMemberSpec(Names.of(cluster), null, null, List.of()));
                world.members().create(member);
            }
        }
    }

    /** By etcd's name for the member where that makes a name of its own, and else by its ID. */
    private static Map<String, Member> names(EtcdCluster cluster, Survey survey) {
        Map<String, Member> names = new TreeMap<>();
        for (Member member : survey.members()) {
            boolean usable = member.name().matches(USABLE_NAME)
                    && survey.members().stream()
                                    .filter(other -> other.name().equals(member.name()))
                                    .count()
                            == 1;
            // The dot keeps clear of a managed cluster's seats, which have none.
            names.put(Names.of(cluster) + "." + (usable ? member.name() : member.id()), member);
        }
        return names;
    }

    private Stream<EtcdMember> members(EtcdCluster cluster) {
        return world.members().all().stream()
                .filter(member -> member.clusterKey().equals(Key.of(cluster)));
    }

    private void write(EtcdMember seat, View view, @Nullable Member member, Verdict ofCluster) {
        EtcdMemberStatus before = seat.getStatus();
        Survey survey = view.survey();
        String id = member == null ? before.memberID() : member.id();
        String endpoint = survey.probe(id)
                .map(Probe::url)
                .orElse(
                        member == null
                                ? before.endpoint()
                                : member.clientUrls().stream().findFirst().orElse(null));
        Optional<Machine> host = view.machines().stream()
                .filter(machine -> member == null
                        ? Names.of(machine).equals(before.machineName())
                        : GuardPlanner.hosts(machine, member))
                .findFirst();
        var where = new Statuses.Whereabouts(
                host.map(Names::of).orElse(null),
                host.map(machine -> machine.getStatus().zone()).orElse(null),
                endpoint,
                endpoint == null ? null : view.expiries().get(endpoint));
        Verdict verdict = member == null && !view.cluster().isParentOf(seat)
                ? ExternalDiagnosis.NOT_A_MEMBER
                : ExternalDiagnosis.ofMember(survey, id, member, endpoint, ofCluster);
        EtcdMemberStatus status =
                Statuses.member(seat, verdict, survey, id, where, world.clock().instant());
        if (!status.equals(before)) {
            world.members().writeStatus(seat, status);
        }
    }

    private EtcdClusterStatus status(
            View view, Verdict verdict, Map<String, Member> names, int shown, @Nullable BackupStatus backup) {
        EtcdClusterStatus before = view.cluster().getStatus();
        long generation = view.cluster().getMetadata().getGeneration();
        Survey survey = view.survey();
        Integer voters = survey.hasQuorum() ? Integer.valueOf(survey.voters().size()) : before.voters();
        int healthy = Quorum.of(survey).healthy();
        Optional<Access> access = Optional.ofNullable(view.access());
        return new EtcdClusterStatus(
                generation,
                verdict.toConditions(
                        before.conditions(), generation, world.clock().instant()),
                survey.clusterId(),
                shown,
                voters,
                voters == null ? null : healthy,
                voters == null ? null : healthy - Quorum.majority(voters),
                names.keySet().stream()
                        .filter(name ->
                                survey.leads(requireNonNull(names.get(name)).id()))
                        .findFirst()
                        .orElse(null),
                Statuses.version(survey),
                survey.hasQuorum()
                        ? survey.voters().stream()
                                .flatMap(voter -> voter.clientUrls().stream())
                                .distinct()
                                .sorted()
                                .toList()
                        : before.endpoints(),
                Statuses.alarms(survey.alarms().stream()),
                requireNonNull(view.cluster().getSpec().external()).clientSecretName(),
                access.map(Access::caExpiry).map(Instant::toString).orElse(null),
                access.map(Access::clientExpiry).map(Instant::toString).orElse(null),
                backup);
    }
}
