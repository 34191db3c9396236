package dev.slipway.cli.move;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.slipway.api.Formats;
import dev.slipway.cli.CommandException;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.hold.Hold;
import dev.slipway.kube.hold.HoldLease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves one namespace. The two holds are its only record. Each is changed only from the value last seen, so of two commands
 * that run at once, one fails.
 *
 * <pre>
 * source     destination
 * none       MovingIn     the classes are tried
 * MovingOut  MovingIn     the objects are copied, and the move can still be undone
 * MovedAway  MovingIn     it is decided
 * MovedAway  MovedIn      the source's objects are removed, so nothing may ever remove the copies
 * MovedAway  none         done
 * </pre>
 */
final class NamespaceMove {
    private static final Duration IDLE_OPERATOR_ANSWERS = Duration.ofSeconds(30);
    private static final int COPY_ROUNDS = 3;
    private static final String FINISH_OR_UNDO = "run it again to finish it, or with --abort to undo it";

    private final Side source;
    private final Side destination;
    private final Duration timeout;
    private final Consumer<String> say;
    private @Nullable Hold sourceHold;
    private @Nullable Hold destinationHold;
    private ObjectSet set = new ObjectSet(List.of());

    NamespaceMove(Side source, Side destination, Duration timeout, Consumer<String> say) {
        this.source = source;
        this.destination = destination;
        this.timeout = timeout;
        this.say = step -> say.accept(source.namespace() + ": " + step);
        sourceHold = source.hold().orElse(null);
        destinationHold = destination.hold().orElse(null);
    }

    boolean isDecided() {
        return destination.isPeerOf(sourceHold, Hold.MOVED_AWAY);
    }

    boolean isDone() {
        return isDecided() && !isMovingIn() && !source.isPeerOf(destinationHold, Hold.MOVED_IN);
    }

    boolean hasBegun() {
        return isDecided() || isMovingIn() || destination.isPeerOf(sourceHold, Hold.MOVING_OUT);
    }

    private boolean isMovingIn() {
        return source.isPeerOf(destinationHold, Hold.MOVING_IN);
    }

    /** Returns what would be moved. It changes nothing. */
    ObjectSet check() {
        if (isDecided()) {
            return set;
        }
        List<String> problems = new ArrayList<>(MoveChecks.ofOperators(source, destination));
        if (source.uid().equals(destination.uid())) {
            refuse(problems);
        }
        set = source.objects();
        problems.addAll(MoveChecks.ofObjects(set));
        problems.addAll(MoveChecks.ofHolds(source, destination));
        if (MoveChecks.ofHolds(source, destination).isEmpty()) {
            problems.addAll(MoveChecks.ofConflicts(set, arrivals()));
        }
        refuse(problems);
        return set;
    }

    /** Only an acknowledgement proves that an operator runs, but asking for one is a change. */
    void checkLeader() {
        Holds holds = destination.holds();
        HoldLease lease = destination.lease().orElseThrow();
        Optional<String> first = holds.leaderVersion(lease);
        if (first.isPresent()
                && !Polling.until(Holds.LEADERLESS_AFTER, () -> !first.equals(holds.leaderVersion(lease)))) {
            refuse(List.of("the destination's operator has no leader; start it, or see its log"));
        }
    }

    /** Holds the destination, and tries the classes there. The source goes on as it was. */
    void prepare() {
        if (isDecided()) {
            return;
        }
        Hold hold = holdDestination(Hold.MOVING_IN, FINISH_OR_UNDO);
        Duration limit = Collections.min(List.of(timeout, IDLE_OPERATOR_ANSWERS));
        if (!destination.holds().awaitAcknowledged(hold, limit)) {
            refuse(List.of("the destination's operator has not answered in " + Formats.describe(limit)
                    + "; see that it runs, is of this release, and has the namespace in --namespaces"));
        }
        refuse(MoveChecks.ofOperators(source, Side.read(destination.client(), destination.namespace())));
        say.accept("held the destination's operator");
        refuse(MoveChecks.ofConflicts(set, arrivals()));
        refuse(new ClassTrial(source, destination, set).run(arrivals()));
        say.accept("tried the NodeClasses in the destination");
    }

    void finish() {
        if (!isDecided()) {
            stopSource();
            copy();
            decide();
        }
        holdDestination(Hold.MOVED_IN, "run it again to finish it");
        ObjectSet arrived = destination.objects();
        HomeLabel.addIfHome(destination, arrived);
        // What was applied to the source since the copy is not this move's to delete.
        source.transfer().remove(source.objects().filter(arrived.names()));
        say.accept("removed the objects and Slipway's keys from the source");
        arrivals().accept();
        setDestinationHold(null);
        say.accept("released the destination's operator");
    }

    /** Lets the source's operator go on, unless the move is decided. */
    void releaseSource() {
        if (destination.isPeerOf(sourceHold, Hold.MOVING_OUT)) {
            source.holds().replace(sourceHold, null);
            sourceHold = null;
            say.accept("released the source's operator");
        }
    }

    /** Puts both sides back as they were. */
    void abort() {
        if (isDecided()) {
            throw new CommandException("the namespace " + source.namespace() + " is the destination's already;"
                    + " run the command without --abort to finish the move, and then move it back");
        }
        if (!isMovingIn()) {
            releaseSource();
            return;
        }
        holdDestination(Hold.MOVING_IN, "run it again with --abort");
        releaseSource();
        // Another command may have gone on with the move since this one read the source.
        if (source.holds().current().map(Hold::peer).equals(Optional.of(destination.uid()))) {
            throw Holds.lost(source.namespace());
        }
        arrivals().remove(source.objects());
        setDestinationHold(earlier());
        say.accept("removed the copies from the destination");
    }

    private void stopSource() {
        Hold hold =
                holdSource(Hold.MOVING_OUT, "slipway move to " + destination.url() + " has begun; " + FINISH_OR_UNDO);
        say.accept("waiting for the source's operator to finish what it is doing");
        if (!source.holds().awaitStopped(hold, timeout)) {
            refuse(List.of("the source's operator has not stopped in " + Formats.describe(timeout) + "; see that it"
                    + " runs, is of this release, and has the namespace in --namespaces. If it is busy, as with a"
                    + " backup, raise --timeout"));
        }
        say.accept("stopped the source's operator");
    }

    private void copy() {
        ObjectTransfer transfer = destination.transfer();
        Arrivals arrivals = arrivals();
        set = source.objects();
        // The hold stops only the operator. People and the cluster autoscaler may go on editing the source.
        for (int round = 0; round < COPY_ROUNDS; round++) {
            refuse(MoveChecks.ofObjects(set));
            refuse(MoveChecks.ofConflicts(set, arrivals));
            ObjectSet leftovers = arrivals.leftovers(set);
            leftovers
                    .objects()
                    .forEach(object -> say.accept("removing " + ObjectSet.describe(object)
                            + " from the destination, since the source lacks it"));
            transfer.remove(leftovers);
            ObjectSet labelled = arrivals.label(set);
            say.accept("copying " + set);
            transfer.copy(labelled);
            say.accept("copied them");
            transfer.verify(labelled);
            ObjectSet copied = set;
            set = source.objects();
            if (Iterables.elementsEqual(
                    Lists.transform(copied.objects(), Copies::editableParts),
                    Lists.transform(set.objects(), Copies::editableParts))) {
                say.accept("verified the copies");
                return;
            }
        }
        throw new CommandException("the objects in " + source.namespace()
                + " keep changing in the source; pause GitOps and the cluster autoscaler, and run the command again");
    }

    private void decide() {
        destination.holds().requireInPlace(requireNonNull(destinationHold));
        holdSource(
                Hold.MOVED_AWAY,
                "the objects of this namespace were moved to " + destination.url()
                        + "; apply manifests there, or bring them back with slipway move");
        say.accept("recorded the move in the source");
    }

    private Hold holdSource(String purpose, String message) {
        Hold hold = Holds.newHold(purpose, destination.uid(), message);
        source.holds().replace(sourceHold, hold);
        sourceHold = hold;
        return hold;
    }

    private Hold holdDestination(String purpose, String advice) {
        Hold hold = Holds.newHold(purpose, source.uid(), "slipway move from " + source.url() + " has begun; " + advice)
                .after(earlier());
        setDestinationHold(hold);
        return hold;
    }

    private void setDestinationHold(@Nullable Hold hold) {
        destination.holds().replace(destinationHold, hold);
        destinationHold = hold;
    }

    /** Returns the hold that the destination had before the move, which can only be that of a move away. */
    private @Nullable Hold earlier() {
        return destinationHold == null || destinationHold.isFor(Hold.MOVED_AWAY)
                ? destinationHold
                : destinationHold.earlier();
    }

    private Arrivals arrivals() {
        return new Arrivals(destination, earlier() != null);
    }

    private void refuse(List<String> problems) {
        if (!problems.isEmpty()) {
            throw new Refusal(problems.stream()
                    .map(problem -> "namespace " + source.namespace() + ": " + problem)
                    .toList());
        }
    }
}
