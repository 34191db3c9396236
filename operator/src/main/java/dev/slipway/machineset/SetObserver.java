package dev.slipway.machineset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.cloud.Room;
import dev.slipway.cloud.connection.ServerShares;
import dev.slipway.machineset.plan.PoolMachine;
import dev.slipway.machineset.plan.PoolObservation;
import dev.slipway.machineset.plan.PoolObservation.WorkerHealth;
import dev.slipway.machineset.plan.RolloutState;
import dev.slipway.machineset.plan.SetState;
import dev.slipway.machineset.plan.ZoneSpread;
import dev.slipway.machineset.revision.NodeCa;
import dev.slipway.machineset.revision.RevisionChooser;
import dev.slipway.machineset.revision.RevisionSecrets;
import dev.slipway.machineset.revision.RolloutOrder;
import dev.slipway.node.NodeHealth;
import dev.slipway.nodeclass.DesiredRevision;
import dev.slipway.nodeclass.Revision;
import dev.slipway.target.Targets;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a MachineSet's Machines, Nodes, revisions and instances. It writes nothing. */
public final class SetObserver {
    private static final String UNHEALTHY = "unhealthy";

    private final SetContext context;
    private final RevisionSecrets revisions;
    private final RevisionChooser chooser;
    private final Function<String, List<Machine>> bySet;
    private final Function<String, List<Machine>> byHealth;
    private final RolloutOrder rolloutOrder;

    public SetObserver(SetContext context, RevisionSecrets revisions) {
        this.context = context;
        this.revisions = revisions;
        this.chooser = new RevisionChooser(revisions);
        this.bySet = context.machines().index("set", SetObserver::setKeys);
        this.byHealth =
                context.machines().index("health", machine -> isUnhealthy(machine) ? List.of(UNHEALTHY) : List.of());
        this.rolloutOrder = new RolloutOrder(context, chooser, this::cached);
    }

    public List<Machine> cached(Key set) {
        return bySet.apply(set.toString());
    }

    /** Lists the namespace's pools that lack a machine, so that they keep the Hosts that they have freed. */
    Stream<ServerShares.Need> needs(String namespace) {
        return context.sets().all().stream()
                .filter(set -> set.getMetadata().getNamespace().equals(namespace) && !set.isMarkedForDeletion())
                .filter(this::lacksAMachine)
                .flatMap(set -> context.classOf(set).stream()
                        .map(nodeClass -> new ServerShares.Need(
                                MachineFactory.parentName(set),
                                nodeClass.getSpec(),
                                set.getSpec().chosenZones(),
                                false)));
    }

    private boolean lacksAMachine(MachineSet set) {
        List<Machine> live = cached(Key.of(set)).stream()
                .filter(machine -> !machine.isMarkedForDeletion())
                .toList();
        return live.size() < requireNonNullElse(set.getSpec().replicas(), 0)
                || live.stream().anyMatch(machine -> machine.getSpec().providerID() == null);
    }

    List<Machine> live(Key set) {
        return context.machines().live(set.namespace(), name -> name.startsWith(set.name()) && isOf(set, name));
    }

    public SetObservation observe(MachineSet set, List<Machine> machines, Instant watchedSince, Instant launchedSince) {
        Instant now = context.clock().instant();
        MachineSetSpec spec = set.getSpec();
        SetState state = SetState.of(set);
        NodeCa ca = context.revisionResolver()
                .clusterCaPem(Key.of(set), spec.template().spec())
                .flatMap(NodeCa::read)
                .orElse(null);
        Map<String, Machine> byName = new HashMap<>();
        machines.forEach(machine -> byName.put(Names.of(machine), machine));
        List<PoolMachine> all = machines.stream()
                .map(machine -> PoolMachines.of(
                        machine,
                        context.nodeOf(machine).orElse(null),
                        spec,
                        context.operatorNodeInClusterOf(machine),
                        ca != null && ca.replaces(machine, spec.rolloutOrDefault(), now)))
                .sorted(Comparator.comparing(PoolMachine::index))
                .toList();
        List<PoolMachine> live = all.stream().filter(PoolMachine::isLive).toList();
        Revision draft = usable(chooser.fresh(set, state, live));
        DesiredRevision chosen = chooser.of(set, state, live);
        Revision wanted = usable(chosen);
        Revision good = Optional.ofNullable(RolloutState.good(state, live))
                .flatMap(id -> revisions.get(set, id))
                .orElse(null);
        int replicas = requireNonNullElse(spec.replicas(), 0);
        int nextIndex = all.isEmpty() ? 0 : all.get(all.size() - 1).index() + 1;
        Map<String, Room> rooms = new HashMap<>();
        Stream.of(wanted, good)
                .filter(Objects::nonNull)
                .forEach(revision -> context.clouds()
                        .servers()
                        .roomFor(set.getMetadata().getNamespace(), MachineFactory.parentName(set), revision.spec())
                        .ifPresent(room -> rooms.put(revision.id(), room)));
        Function<String, List<String>> zones = zones(spec.chosenZones(), wanted, good, rooms);
        rooms.replaceAll((id, room) -> room.within(zones.apply(id)));
        PoolObservation pool = new PoolObservation(
                spec,
                replicas,
                Math.max(0, requireNonNullElse(set.getStatus().observedReplicas(), 0) - replicas),
                state,
                all,
                Math.max(set.getStatus().nextIndex(), nextIndex),
                wanted == null ? null : wanted.id(),
                zones,
                rooms,
                wanted != null && chooser.isLost(set, wanted, state, live)
                        ? holdForSecret(set, wanted)
                        : rolloutHold(set),
                otherWorkers(set, byName),
                watchedSince,
                launchedSince,
                all.stream().anyMatch(machine -> machine.has(PoolMachine.Flag.HOSTS_OPERATOR))
                        && operatorHasNoOtherNode(),
                now);
        return new SetObservation(
                set,
                byName,
                draft,
                wanted,
                chosen instanceof DesiredRevision.Blocked blocked ? blocked.readyState() : null,
                good,
                resolutions(set, state),
                ca,
                // Only the draft's account is checked, so an account that the pool has left need not stay readable.
                PoolInstances.of(context, set, state, byName.keySet(), draft == null ? good : draft, now),
                pool);
    }

    private static @Nullable Revision usable(DesiredRevision desired) {
        return desired instanceof DesiredRevision.Usable usable ? usable.revision() : null;
    }

    private Map<String, SetState.Resolution> resolutions(MachineSet set, SetState state) {
        Map<String, SetState.Resolution> known = new HashMap<>(state.resolutions());
        for (String id : state.stored().keySet()) {
            if (!known.containsKey(id)) {
                revisions.get(set, id).ifPresent(revision -> known.put(id, SetState.Resolution.of(revision)));
            }
        }
        return known;
    }

    /** A lost revision gets the wanted one's zones, so that the attempt to launch it reports what is wrong. */
    private static Function<String, List<String>> zones(
            List<String> chosen, @Nullable Revision wanted, @Nullable Revision good, Map<String, Room> rooms) {
        List<String> ofWanted = wanted == null ? chosen : ZoneSpread.of(offered(wanted, rooms), chosen);
        if (good == null) {
            return id -> ofWanted;
        }
        List<String> ofGood = ZoneSpread.of(offered(good, rooms), chosen);
        return id -> id.equals(good.id()) ? ofGood : ofWanted;
    }

    /** A Host may have been added in a new zone since the revision was made. */
    private static List<String> offered(Revision revision, Map<String, Room> rooms) {
        return Stream.concat(
                        revision.zones().stream(),
                        Stream.ofNullable(rooms.get(revision.id())).flatMap(Room::zones))
                .distinct()
                .toList();
    }

    /** A machine that was removed now could get no successor. */
    private static ReadyState holdForSecret(MachineSet set, Revision lost) {
        return ReadyState.stalled(
                "RevisionMissing",
                "Secret " + RevisionSecrets.secretOf(set, lost.id())
                        + " is gone, so no machine is replaced; restore it, or change spec.rollout.trigger");
    }

    private @Nullable ReadyState rolloutHold(MachineSet set) {
        return Boolean.TRUE.equals(set.getSpec().rolloutOrDefault().paused())
                ? ReadyState.waiting("RolloutPaused", "waiting for spec.rollout.paused to be unset")
                : rolloutOrder.blocker(set).orElse(null);
    }

    /**
     * Counts only the workers of the set's own cluster, so that an outage in one cluster holds up no repair in another. It
     * counts them only while one is unhealthy, because otherwise every pool would go through every Machine.
     */
    private WorkerHealth otherWorkers(MachineSet set, Map<String, Machine> own) {
        Optional<Key> home = context.targets().home();
        Optional<Key> cluster = SetContext.clusterOf(set).or(() -> home);
        String namespace = set.getMetadata().getNamespace();
        Predicate<Machine> counts =
                machine -> !(Key.of(machine).namespace().equals(namespace) && own.containsKey(Names.of(machine)))
                        && machine.getStatus().nodeRef() != null
                        && !machine.isMarkedForDeletion()
                        && Targets.clusterOf(Key.of(machine), machine.getSpec())
                                .or(() -> home)
                                .equals(cluster);
        if (byHealth.apply(UNHEALTHY).stream().noneMatch(counts)) {
            return WorkerHealth.NONE;
        }
        List<Machine> others = context.machines().all().stream().filter(counts).toList();
        return new WorkerHealth(others.size(), (int)
                others.stream().filter(SetObserver::isUnhealthy).count());
    }

    private static List<String> setKeys(Machine machine) {
        return PoolMachineNames.setOf(Key.of(machine)).map(Key::toString).stream()
                .toList();
    }

    private static boolean isOf(Key set, String name) {
        return PoolMachineNames.setOf(set.sibling(name)).equals(Optional.of(set));
    }

    private static boolean isUnhealthy(Machine machine) {
        return machine.getStatus().phase() == MachinePhase.UNHEALTHY;
    }

    private boolean operatorHasNoOtherNode() {
        Node own = context.nodes().named(requireNonNull(context.operatorNode())).orElse(null);
        return own != null && context.nodes().all().stream().noneMatch(other -> canHostOperator(other, own));
    }

    /** The operator's pod evidently tolerates the taints of the node that it is on. */
    private static boolean canHostOperator(Node other, Node own) {
        return !Names.of(other).equals(Names.of(own))
                && !Boolean.TRUE.equals(other.getSpec().getUnschedulable())
                && NodeHealth.whyNotReady(other).isEmpty()
                && other.getSpec().getTaints().stream()
                        .allMatch(taint -> taint.getEffect().equals("PreferNoSchedule")
                                || taint.getKey().equals("node-role.kubernetes.io/control-plane")
                                || own.getSpec().getTaints().contains(taint));
    }
}
