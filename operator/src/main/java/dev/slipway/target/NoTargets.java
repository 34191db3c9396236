package dev.slipway.target;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** For the commands that work out what a controller would do, and look at no cluster but the operator's own. */
public final class NoTargets implements Targets {
    @Override
    public Reach reach(Key cluster) {
        return new Reach(
                Reach.State.UNREACHABLE,
                null,
                "Cluster " + cluster.name() + " is not looked at here, so what becomes of its machines is not forecast",
                Instant.EPOCH,
                null,
                false);
    }

    @Override
    public Optional<Cluster> cluster(Key key) {
        return Optional.empty();
    }

    @Override
    public Map<Key, Target> connected() {
        return Map.of();
    }

    @Override
    public void doubt(Key cluster) {}

    @Override
    public void onChange(Consumer<Key> listener) {}

    @Override
    public void onConnect(Consumer<Target> listener) {}
}
