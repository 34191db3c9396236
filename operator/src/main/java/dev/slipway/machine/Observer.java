package dev.slipway.machine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.ApiServerMark;
import dev.slipway.api.HandoffStatus;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.api.Verdict;
import dev.slipway.bootstrap.Additions;
import dev.slipway.cloud.Account;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.cloud.Connection;
import dev.slipway.cloud.Coverage;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Notices;
import dev.slipway.cloud.Placement;
import dev.slipway.handoff.Handoffs;
import dev.slipway.node.Admission;
import dev.slipway.node.Cordon;
import dev.slipway.node.DrainPlanner;
import dev.slipway.node.DrainedPods;
import dev.slipway.nodeclass.Draft;
import dev.slipway.nodeclass.Revision;
import dev.slipway.target.BootstrapToken;
import dev.slipway.target.Reach;
import dev.slipway.target.Workloads;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gathers the planners' snapshots. It changes nothing, but asks the inventory for the reads that they wait on. */
final class Observer {

    private final Surroundings world;
    private final Claims claims;
    private final NameContests names;

    Observer(Surroundings world, Claims claims) {
        this.world = world;
        this.claims = claims;
        this.names = new NameContests(world, claims);
    }

    /** The record with the credentials that the class names now, when those are others. */
    Optional<LaunchRecord> renewed(Machine machine, LaunchRecord launch) {
        Connection current = world.clouds()
                .renewed(launch.connection(), launch.account(), world.classes().get(Surroundings.classOf(machine)));
        return current.equals(launch.connection()) ? Optional.empty() : Optional.of(launch.through(current));
    }

    PreparePlanner.Snapshot preparing(Machine machine, @Nullable LaunchRecord refused) {
        Key key = Key.of(machine);
        Draft draft = draft(machine);
        Optional<Revision> revision =
                draft instanceof Draft.Usable usable ? Optional.of(usable.revision()) : Optional.empty();
        Optional<NodeClass> nodeClass = world.classes().get(Surroundings.classOf(machine));
        Optional<Connection> connection = revision.isPresent()
                ? revision.get().connection(world.clouds(), key.namespace(), nodeClass)
                : nodeClass.flatMap(found -> world.clouds().connection(key.namespace(), found.getSpec()));
        Coverage coverage = Coverage.NONE;
        List<Instance> tagged = List.of();
        Map<Placement, Instant> shortages = Map.of();
        if (connection.isPresent()) {
            Account account = world.clouds().account(connection.get());
            if (account.inventory().coverage().account() == null) {
                account.wakeAfterListing(key);
            }
            coverage = account.inventory().coverage();
            shortages = account.shortages().recent();
            tagged =
                    coverage.account() == null ? List.of() : account.inventory().taggedFor(key, coverage.account());
        }
        boolean takesOwnName = revision.filter(
                        found -> machine.getSpec().hasNode() && !found.spec().usesExternalCloudProvider())
                .isPresent();
        return new PreparePlanner.Snapshot(
                machine,
                refused,
                draft,
                connection.orElse(null),
                coverage,
                tagged,
                takesOwnName ? names.holder(machine) : null,
                shortages);
    }

    SendPlanner.Snapshot sending(Machine machine, Sighting sighting, Memory memory) {
        Memory.Attempt attempt = memory.attempt(sighting.launch());
        // The call's state is read first: a call sets its doubt before it shows as finished.
        BackgroundCall.State<Instance> call = attempt.call.state();
        var seen = new SendPlanner.Snapshot(
                machine,
                sighting,
                call,
                attempt.inDoubtAt,
                attempt.inheritedAt,
                attempt.unanswered.get(),
                attempt.sendsWhileDeleting);
        if (seen.mustList()) {
            world.account(sighting.launch()).wakeAfterListing(Key.of(machine));
        }
        return seen;
    }

    LifePlanner.Snapshot living(Machine machine, Sighting sighting, Memory memory) {
        LaunchRecord launch = sighting.launch();
        LaunchRecord.Binding binding = launch.instance();
        List<CertificateSigningRequest> requests = List.of();
        boolean nameIsTaken = false;
        if (binding != null && sighting.node() != null) {
            requests = sighting.reach().require().admissions().requestsBy(Admission.username(binding.nodeName()));
        } else if (binding != null
                && machine.getSpec().isWorker()
                && sighting.reach().isConnected()) {
            requests = sighting.reach().require().admissions().requestsBy(BootstrapToken.username(launch.tokenId()));
            nameIsTaken = requests.stream().anyMatch(Admission::isPending) && names.isLost(machine, binding);
        }
        Map<String, String> tags = world.drafts()
                .usableClass(Surroundings.classOf(machine))
                .map(nodeClass -> nodeClass.getSpec().tags())
                .orElse(null);
        return new LifePlanner.Snapshot(
                machine,
                sighting,
                requests,
                nameIsTaken,
                tags,
                memory.retagState(),
                launch.hasOpenHandoff() ? handoff(launch) : null,
                memory.attempt(launch).tokensRenewedAt,
                memory.attendedSince,
                RebootPlanner.needsDrain(machine, sighting)
                        ? draining(machine, requireNonNull(sighting.node()), null, memory)
                        : null);
    }

    private HandoffPlanner.Snapshot handoff(LaunchRecord launch) {
        HandoffRecord record = requireNonNull(launch.handoff());
        Key name = launch.handoffName();
        Additions additions = world.revisions()
                .load(name.sibling(requireNonNull(launch.request()).revision()))
                .map(stored -> stored.revision().additions())
                .orElse(null);
        boolean awaitsOwner = record.state() == HandoffStatus.State.CLAIMED
                && additions != null
                && !additions.supplied().isEmpty();
        return new HandoffPlanner.Snapshot(
                record,
                world.handoffs().written(name).orElse(Handoffs.Written.NOTHING),
                additions,
                awaitsOwner ? world.handoffs().supplied(name) : Map.of());
    }

    StopPlanner.Snapshot stopping(Machine machine, Sighting sighting, Memory memory) {
        Memory.Stopping stopping = memory.stopping();
        LaunchRecord.Binding binding = sighting.launch().instance();
        if (binding != null) {
            Instant since = requireNonNullElse(stopping.call().state().finishedAt(), stopping.askedAt());
            world.account(sighting.launch()).inventory().follow(binding.id(), since.plus(Sightings.FOLLOW_FOR));
        }
        return new StopPlanner.Snapshot(
                machine, sighting, stopping.askedAt(), stopping.call().state());
    }

    DeletionPlanner.Snapshot deleting(Machine machine, @Nullable Sighting sighting, Memory memory) {
        if (sighting == null || !DeletionPlanner.needsDrain(machine, sighting)) {
            return new DeletionPlanner.Snapshot(machine, sighting, null, null, anotherServes(machine));
        }
        Node node = requireNonNull(sighting.node());
        Instant deletedAt = DeletionPlanner.deletedAt(machine);
        try {
            return new DeletionPlanner.Snapshot(
                    machine, sighting, draining(machine, node, deletedAt, memory), null, false);
        } catch (KubernetesClientException e) {
            if (!DrainPlanner.isOverdue(
                    node,
                    deletedAt,
                    machine.getSpec().deadlines(),
                    world.clock().instant())) {
                throw e;
            }
            return new DeletionPlanner.Snapshot(machine, sighting, null, Failures.describe(e), false);
        }
    }

    private boolean anotherServes(Machine machine) {
        return !machine.getSpec().isWorker()
                && Surroundings.clusterOf(machine).stream()
                        .flatMap(cluster -> claims.ofCluster(cluster).stream())
                        .anyMatch(other -> !other.isMarkedForDeletion() && ApiServerMark.serves(other));
    }

    DrainPlanner.Snapshot draining(Machine machine, Node node, @Nullable Instant deletedAt, Memory memory) {
        String name = node.getMetadata().getName();
        Workloads workloads = world.target(machine).workloads();
        BackgroundCall.State<DrainPlanner.Pass> evictions = memory.evictions.state();
        List<Pod> pods = Cordon.isCordoned(node) ? workloads.podsOn(name) : List.of();
        List<String> volumes = workloads.attachedVolumes(
                name, pods.stream().filter(DrainedPods::stays).toList());
        return new DrainPlanner.Snapshot(
                node,
                deletedAt,
                machine.getSpec().deadlines(),
                pods,
                volumes,
                workloads.loadBalancers(),
                requireNonNullElse(evictions.result(), DrainPlanner.Pass.NONE),
                evictions.running(),
                memory.failedPatch,
                memory.failedStatusPatch);
    }

    /** The words of a notice that is not yet on the Machine. One that is, or that comes too late, is let go. */
    Optional<String> notice(Machine machine, LaunchRecord launch) {
        LaunchRecord.Binding binding = launch.instance();
        if (binding == null) {
            return Optional.empty();
        }
        Notices notices = world.account(launch).notices();
        if (Names.isSet(machine, Names.INTERRUPTED) || launch.failure() != null) {
            notices.recorded(binding.id());
        }
        return notices.unrecorded(binding.id());
    }

    private Draft draft(Machine machine) {
        Optional<Key> inherited = Launcher.inheritedRevision(machine);
        if (inherited.isEmpty()) {
            return world.drafts().draft(Key.of(machine), machine.getSpec(), "spec");
        }
        Reach reach = world.reach(machine);
        if (machine.getSpec().isWorker() && !reach.isConnected()) {
            return new Draft.Blocked(reach.verdict());
        }
        return world.revisions()
                .load(inherited.get())
                .<Draft>map(
                        stored -> stored.revision().role() == machine.getSpec().roleOrDefault()
                                ? new Draft.Usable(stored.revision())
                                : new Draft.Blocked(Verdict.stalled(
                                        "InvalidSpec",
                                        "spec.role: its parent's revision is for another role; delete this Machine")))
                .orElseGet(
                        () -> new Draft.Blocked(
                                Verdict.stalled(
                                        "RevisionNotFound",
                                        "Secret " + inherited.get()
                                                + ", which holds this Machine's revision, does not exist; restore it, or delete this Machine")));
    }
}
