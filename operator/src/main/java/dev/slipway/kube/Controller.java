package dev.slipway.kube;

import dev.slipway.api.Key;
import java.time.Duration;

/** Brings one object one pass closer to its spec. It never sleeps, and is never called twice at once for one key. */
public interface Controller {
    /** @return when to look again if nothing happens before */
    Duration reconcile(Key key);
}
