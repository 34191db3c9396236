package dev.slipway.kube.hold;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A request that the operator do nothing in a namespace. Its JSON is a stored format.
 *
 * @param id new each time, so that an earlier acknowledgement cannot be mistaken for this one's
 * @param purpose one word, such as {@code Destroy}, by which a command knows its own hold
 * @param peer what else the command needs to know its own hold, such as the other cluster of a move
 * @param message for a person who finds the hold: what it is for, and how to end it
 * @param earlier the hold to put back if the command is undone
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Hold(
        String id,
        String purpose,
        @Nullable String peer,
        String message,
        Instant since,
        @Nullable Hold earlier) {
    /** The destination of a move has this while the source still has the objects. */
    public static final String MOVING_IN = "MovingIn";

    /** The destination of a move has this once its copies may be the only ones. */
    public static final String MOVED_IN = "MovedIn";

    public static final String MOVING_OUT = "MovingOut";

    /** The namespace's objects belong to another cluster now. This is the only hold that is meant to last. */
    public static final String MOVED_AWAY = "MovedAway";

    public Hold(String id, String purpose, @Nullable String peer, String message, Instant since) {
        this(id, purpose, peer, message, since, null);
    }

    public Hold after(@Nullable Hold replaced) {
        return new Hold(id, purpose, peer, message, since, replaced);
    }

    public boolean isFor(String wanted) {
        return wanted.equals(purpose);
    }
}
