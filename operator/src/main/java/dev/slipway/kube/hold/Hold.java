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
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Hold(String id, String purpose, @Nullable String peer, String message, Instant since) {
    /** The namespace's objects belong to another cluster now. This is the only hold that is meant to last. */
    public static final String MOVED_AWAY = "MovedAway";

    public boolean isFor(String wanted) {
        return wanted.equals(purpose);
    }
}
