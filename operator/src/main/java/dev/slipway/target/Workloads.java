package dev.slipway.target;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Optional;

/** What runs on a node, as a drain needs it. */
public interface Workloads {
    /** Asks the API server: pods are never cached. */
    List<Pod> podsOn(String nodeName);

    /** @return what refused the eviction, by name; empty when the pod is going or gone */
    Optional<String> evict(Pod pod);

    /** The PersistentVolumes attached to the node, other than those that these pods use. */
    List<String> attachedVolumes(String nodeName, List<Pod> staying);
}
