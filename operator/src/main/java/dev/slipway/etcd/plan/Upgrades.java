package dev.slipway.etcd.plan;

import dev.slipway.api.EtcdVersion;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** etcd's rules for changing release. The lowest release among the members governs, as it does in etcd. */
public final class Upgrades {
    private static final EtcdVersion FIRST_3_5 = new EtcdVersion(3, 5, 0);
    private static final EtcdVersion SOUND_3_5 = new EtcdVersion(3, 5, 3);
    private static final EtcdVersion READY_FOR_3_6 = new EtcdVersion(3, 5, 32);

    private Upgrades() {}

    /** @param running null for a cluster that has no members yet */
    public static Optional<String> refusal(@Nullable EtcdVersion running, EtcdVersion wanted) {
        if (wanted.equals(running)) {
            return Optional.empty();
        }
        if (!wanted.isBefore(FIRST_3_5) && wanted.isBefore(SOUND_3_5)) {
            return Optional.of(wanted + " can lose writes in a crash; use " + SOUND_3_5 + " or later");
        }
        if (running == null) {
            return Optional.empty();
        }
        if (wanted.isBefore(running)) {
            return Optional.of(
                    "the members run " + running + ", so " + wanted + " is a downgrade; use " + running + " or later");
        }
        if (wanted.minor() > running.minor() + 1) {
            return Optional.of("the members run " + running + ", so " + wanted + " skips a minor release; go to 3."
                    + (running.minor() + 1) + " first");
        }
        if (running.minor() == 5 && wanted.minor() == 6 && running.isBefore(READY_FOR_3_6)) {
            return Optional.of("the members run " + running
                    + ", from which an upgrade to 3.6 can fail or bring removed members back; go to " + READY_FOR_3_6
                    + " or later first");
        }
        return Optional.empty();
    }
}
