package dev.slipway.machine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Inventory;
import dev.slipway.cloud.Lookup;
import dev.slipway.cloud.Notices;
import dev.slipway.cloud.Placement;
import dev.slipway.handoff.Handoffs;
import dev.slipway.node.Admission;
import dev.slipway.node.DrainPlanner;
import dev.slipway.node.NodeHealth;
import dev.slipway.node.NodeLink;
import dev.slipway.nodeclass.Draft;
import dev.slipway.nodeclass.Revision;
import dev.slipway.target.BootstrapToken;
import dev.slipway.target.Nodes;
import dev.slipway.target.Reach;
import dev.slipway.target.Workloads;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.certificates.v1.CertificateSigningRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the planners' snapshots. It changes nothing, but tells the inventory what is worth watching. */
final class Observer {
    private static final Duration FOLLOW_FOR = Duration.ofSeconds(30);

    private final Surroundings world;
    private final Claims claims;

    Observer(Surroundings world, Claims claims) {
        this.world = world;
        this.claims = claims;
    }

    Sighting sighting(Machine machine, LaunchRecord launch, Memory memory) {
        Key key = Key.of(machine);
        Account account = world.clouds().account(launch.connection());
        Inventory inventory = account.inventory();
        LaunchRecord.Binding binding = launch.instance();
        Lookup lookup = binding == null
                ? new Lookup.Unknown("it has not been launched")
                : inventory.lookup(key, launch.account(), binding.id(), binding.launchedAt());
        Coverage coverage = inventory.coverage();
        Reach reach = world.reach(machine);
        Node node = null;
        List<String> impostors = new ArrayList<>();
        if (binding != null) {
            boolean mayBeReleased = machine.isMarkedForDeletion()
                    && lookup instanceof Lookup.Gone
                    && coverage.listed(launch.account(), DeletionPlanner.deletedAt(machine));
            for (Node claimant : claimants(machine, reach, binding, mayBeReleased)) {
                if (account.provider()
                        .instanceId(requireNonNullElse(claimant.getSpec().getProviderID(), ""))
                        .filter(binding.id()::equals)
                        .isEmpty()) {
                    continue;
                }
                if (claimant.getMetadata().getName().equals(binding.nodeName())) {
                    node = claimant;
                } else {
                    impostors.add(claimant.getMetadata().getName());
                }
            }
        }
        boolean revoked = launch.isRefused()
                || launch.failure() != null
                || (node != null && NodeLink.isLinked(node) && !launch.hasOpenHandoff())
                || (!machine.getSpec().isWorker() && HandoffRecord.CLOSED.equals(launch.handoff()))
                || memory.attempt(launch).tokenRevoked;
        Sighting sighting = new Sighting(
                launch,
                coverage,
                lookup,
                inventory.taggedFor(key, launch.account()),
                reach,
                node,
                impostors.stream().sorted().toList(),
                !revoked,
                memory.terminations());
        watch(machine, sighting, account);
        return sighting;
    }

    /**
     * The Machine whose launch this really is, when its record was copied and renamed along with the rest of a manifest. The
     * instance's tags decide. While they cannot be read, the older Machine has it.
     */
    Optional<Key> otherOwner(Machine machine, Sighting sighting) {
        Identity tagged = sighting.lookup().present().map(Instance::identity).orElse(null);
        if (tagged == null) {
            return claims.original(machine, sighting.launch());
        }
        boolean own = tagged.machine().equals(Key.of(machine))
                && tagged.installation().equals(world.clouds().installation());
        return own ? Optional.empty() : Optional.of(tagged.machine());
    }

    /** The record with the credentials that the class names now, when those are others. */
    Optional<LaunchRecord> renewed(Machine machine, LaunchRecord launch) {
        Connection current = world.clouds()
                .renewed(launch.connection(), launch.account(), world.classes().get(classOf(machine)));
        return current.equals(launch.connection()) ? Optional.empty() : Optional.of(launch.through(current));
    }

    PreparePlanner.Snapshot preparing(Machine machine, @Nullable LaunchRecord refused) {
        Key key = Key.of(machine);
        Draft draft = draft(machine);
        Optional<Revision> revision =
                draft instanceof Draft.Usable usable ? Optional.of(usable.revision()) : Optional.empty();
        Optional<NodeClass> nodeClass = world.classes().get(classOf(machine));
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
                takesOwnName ? nameHolder(machine) : null,
                shortages);
    }

    SendPlanner.Snapshot sending(Machine machine, Sighting sighting, Memory memory) {
        Memory.Attempt attempt = memory.attempt(sighting.launch());
        // The call's state is read first: a call sets its doubt before it shows as finished.
        BackgroundCall.State<Instance> call = attempt.call.state();
        boolean mustList = attempt.inheritedAt != null
                && !sighting.coverage().listed(sighting.launch().account(), attempt.inheritedAt);
        if (mustList) {
            world.clouds().account(sighting.launch().connection()).wakeAfterListing(Key.of(machine));
        }
        return new SendPlanner.Snapshot(
                machine,
                sighting,
                call,
                attempt.inDoubtAt,
                mustList,
                attempt.unanswered.get(),
                attempt.sendsWhileDeleting);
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
            nameIsTaken = requests.stream().anyMatch(Admission::isPending) && isNameTaken(machine, binding);
        }
        Map<String, String> tags = world.drafts()
                .usableClass(classOf(machine))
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
                memory.attempt(launch).tokensRenewedAt);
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
            world.clouds()
                    .account(sighting.launch().connection())
                    .inventory()
                    .follow(binding.id(), since.plus(FOLLOW_FOR));
        }
        return new StopPlanner.Snapshot(
                machine, sighting, stopping.askedAt(), stopping.call().state());
    }

    DeletionPlanner.Snapshot deleting(Machine machine, @Nullable Sighting sighting, Memory memory) {
        if (sighting == null || !DeletionPlanner.needsDrain(machine, sighting)) {
            return new DeletionPlanner.Snapshot(machine, sighting, null);
        }
        return new DeletionPlanner.Snapshot(
                machine,
                sighting,
                draining(machine, requireNonNull(sighting.node()), DeletionPlanner.deletedAt(machine), memory));
    }

    /** @param since the earliest time that the drain's deadlines may count from */
    DrainPlanner.Snapshot draining(Machine machine, Node node, Instant since, Memory memory) {
        String name = node.getMetadata().getName();
        Workloads workloads = world.target(machine).workloads();
        BackgroundCall.State<DrainPlanner.Pass> evictions = memory.evictions.state();
        List<Pod> pods = DrainPlanner.isCordoned(node) ? workloads.podsOn(name) : List.of();
        List<String> volumes = workloads.attachedVolumes(
                name, pods.stream().filter(DrainPlanner::stays).toList());
        return new DrainPlanner.Snapshot(
                node,
                since,
                machine.getSpec().deadlines(),
                pods,
                volumes,
                requireNonNullElse(evictions.result(), DrainPlanner.Pass.NONE),
                evictions.running());
    }

    /** The words of a notice that is not yet on the Machine. One that is, or that comes too late, is let go. */
    Optional<String> notice(Machine machine, LaunchRecord launch) {
        LaunchRecord.Binding binding = launch.instance();
        if (binding == null) {
            return Optional.empty();
        }
        Notices notices = world.clouds().account(launch.connection()).notices();
        if (Names.isSet(machine, Names.INTERRUPTED) || launch.failure() != null) {
            notices.recorded(binding.id());
        }
        return notices.unrecorded(binding.id());
    }

    static Key classOf(Machine machine) {
        return Key.of(machine).sibling(machine.getSpec().nodeClassName());
    }

    /** A Node can register while its instance is being terminated, so the last look before release is a live one. */
    private static List<Node> claimants(
            Machine machine, Reach reach, LaunchRecord.Binding binding, boolean mayBeReleased) {
        if (!machine.getSpec().hasNode() || !reach.isConnected()) {
            return List.of();
        }
        Nodes nodes = reach.require().nodes();
        List<Node> cached = nodes.resembling(binding.providerId());
        return cached.isEmpty() && mayBeReleased
                ? nodes.live(binding.nodeName()).filter(node -> !node.isMarkedForDeletion()).stream()
                        .toList()
                : cached;
    }

    private void watch(Machine machine, Sighting sighting, Account account) {
        Instant now = world.clock().instant();
        if (sighting.coverage().account() == null
                || (machine.isMarkedForDeletion() && !DeletionPlanner.isListed(machine, sighting))) {
            account.wakeAfterListing(Key.of(machine));
        }
        sighting.others().stream()
                .filter(instance -> sighting.terminations().containsKey(instance.id()))
                .forEach(instance -> account.inventory().follow(instance.id(), now.plus(FOLLOW_FOR)));
        LaunchRecord.Binding binding = sighting.launch().instance();
        if (binding == null) {
            return;
        }
        Optional<Instant> fellSilent = Optional.ofNullable(sighting.node()).flatMap(NodeHealth::unreachableSince);
        boolean ending = sighting.terminations().containsKey(binding.id())
                || sighting.lookup()
                        .present()
                        .filter(instance -> instance.state().isEnding())
                        .isPresent();
        if (ending) {
            account.inventory().follow(binding.id(), now.plus(FOLLOW_FOR));
        } else if (machine.isMarkedForDeletion()) {
            account.inventory()
                    .follow(binding.id(), DeletionPlanner.deletedAt(machine).plus(FOLLOW_FOR));
        } else {
            fellSilent.ifPresent(since -> account.inventory().follow(binding.id(), since.plus(FOLLOW_FOR)));
        }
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

    private @Nullable String nameHolder(Machine machine) {
        String name = machine.getMetadata().getName();
        if (world.reach(machine)
                .connected()
                .flatMap(target -> target.nodes().named(name))
                .isPresent()) {
            return "a Node of another instance";
        }
        return rivals(machine, name)
                .findFirst()
                .map(rival -> "the Machine " + Key.of(rival))
                .orElse(null);
    }

    private boolean isNameTaken(Machine machine, LaunchRecord.Binding binding) {
        // Two namespaces can each launch a Machine of one name at the same moment. The older one gets the name.
        Comparator<Machine> seniority = Comparator.<Machine, String>comparing(
                        each -> each.getMetadata().getCreationTimestamp())
                .thenComparing(each -> each.getMetadata().getNamespace());
        return rivals(machine, binding.nodeName()).anyMatch(rival -> seniority.compare(rival, machine) < 0)
                || world.target(machine).nodes().live(binding.nodeName()).isPresent();
    }

    /** Other Machines of its cluster that are launched, or being launched, under this node name. */
    private Stream<Machine> rivals(Machine machine, String nodeName) {
        return claims.ofNodeName(nodeName).stream()
                .filter(other -> other.getSpec().hasNode() && !Key.of(other).equals(Key.of(machine)))
                .filter(other -> Surroundings.clusterOf(other).equals(Surroundings.clusterOf(machine)))
                .filter(other -> LaunchRecord.readable(other)
                        .filter(launch -> !launch.isRefused()
                                && (launch.instance() == null
                                        || launch.instance().nodeName().equals(nodeName)))
                        .isPresent());
    }
}
