package dev.slipway.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.cloud.Account;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.cloud.Coverage;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Inventory;
import dev.slipway.cloud.Lookup;
import dev.slipway.node.NodeHealth;
import dev.slipway.node.NodeLink;
import dev.slipway.target.Nodes;
import dev.slipway.target.Reach;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks for a Machine's recorded launch in the inventory and among the Nodes, and tells the inventory what is worth watching. */
final class Sightings {
    static final Duration FOLLOW_FOR = Duration.ofSeconds(30);

    private final Surroundings world;
    private final Claims claims;

    Sightings(Surroundings world, Claims claims) {
        this.world = world;
        this.claims = claims;
    }

    /** A copy of another Machine stalls, and is deleted as if it had no record. */
    @Nullable
    Sighting of(Machine machine, Memory memory) {
        Optional<LaunchRecord> launch = LaunchRecord.ownedBy(machine, world.clouds());
        if (launch.isEmpty()) {
            return null;
        }
        Sighting sighting = sighting(machine, launch.get(), memory);
        Optional<Key> owner = otherOwner(machine, sighting);
        if (owner.isPresent() && !machine.isMarkedForDeletion()) {
            throw LaunchRecord.copiedFrom(owner.get());
        }
        return owner.isPresent() ? null : sighting;
    }

    private Sighting sighting(Machine machine, LaunchRecord launch, Memory memory) {
        Key key = Key.of(machine);
        Account account = world.account(launch);
        Inventory inventory = account.inventory();
        LaunchRecord.Binding binding = launch.instance();
        Lookup lookup = binding == null
                ? new Lookup.Unknown("it has not been launched")
                : inventory.lookup(key, launch.account(), binding.id(), binding.launchedAt());
        if (lookup instanceof Lookup.Present present) {
            memory.incompleteSince = present.instance().isIncomplete()
                    ? requireNonNullElse(memory.incompleteSince, present.seenAt())
                    : null;
        }
        Coverage coverage = inventory.coverage();
        Reach reach = world.reach(machine);
        Node node = null;
        List<String> impostors = new ArrayList<>();
        if (binding != null) {
            boolean lastLook = machine.isMarkedForDeletion()
                    && (mayBeTerminated(machine, lookup, memory) || mayBeReleased(machine, launch, lookup, coverage));
            for (Node claimant : claimants(machine, reach, binding, lastLook)) {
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
                memory.incompleteSince,
                !revoked,
                memory.terminations());
        watch(machine, sighting, account);
        return sighting;
    }

    /**
     * The Machine whose launch this really is, when its record was copied and renamed along with the rest of a manifest. The
     * instance's tags decide. While they cannot be read, the older Machine has it.
     */
    private Optional<Key> otherOwner(Machine machine, Sighting sighting) {
        Identity tagged = sighting.lookup().present().map(Instance::identity).orElse(null);
        if (tagged == null) {
            return claims.original(machine, sighting.launch());
        }
        boolean own = tagged.machine().equals(Key.of(machine))
                && tagged.installation().equals(world.clouds().installation());
        return own ? Optional.empty() : Optional.of(tagged.machine());
    }

    /** A Node that the cache does not have yet may run pods already, and must be drained. */
    private static boolean mayBeTerminated(Machine machine, Lookup lookup, Memory memory) {
        return !DeletionPlanner.isOrphaning(machine)
                && lookup.present()
                        .filter(instance -> !instance.state().isEnding())
                        .map(instance -> memory.terminations().getOrDefault(instance.id(), BackgroundCall.State.idle()))
                        .filter(BackgroundCall.State::isStillToDo)
                        .isPresent();
    }

    /** A Node can register while its instance is being terminated, and must not be left behind. */
    private static boolean mayBeReleased(Machine machine, LaunchRecord launch, Lookup lookup, Coverage coverage) {
        return lookup instanceof Lookup.Gone && coverage.listed(launch.account(), DeletionPlanner.deletedAt(machine));
    }

    /** @param lastLook whether "no Node" would lead to a step that cannot be undone, so that the cache's word is not enough */
    private static List<Node> claimants(Machine machine, Reach reach, LaunchRecord.Binding binding, boolean lastLook) {
        if (!machine.getSpec().hasNode() || !reach.isConnected()) {
            return List.of();
        }
        Nodes nodes = reach.require().nodes();
        List<Node> cached = nodes.resembling(binding.providerId());
        return cached.isEmpty() && lastLook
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
}
