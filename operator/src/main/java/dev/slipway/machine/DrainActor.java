package dev.slipway.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.kube.StaleException;
import dev.slipway.node.DrainPlanner;
import dev.slipway.target.Nodes;
import dev.slipway.target.Target;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes a drain's steps. It remembers failures for the planner, since a deadline must count even while every call fails. */
final class DrainActor {
    private final Surroundings world;

    DrainActor(Surroundings world) {
        this.world = world;
    }

    void patch(Machine machine, Step.PatchForDrain step, Memory memory) {
        Nodes nodes = world.target(machine).nodes();
        boolean ofStatus = step.patch().ofStatus();
        DrainPlanner.Failure failure = null;
        try {
            if (ofStatus) {
                nodes.patchStatus(step.node(), step.patch().patch());
            } else {
                nodes.patch(step.node(), step.patch().patch());
            }
        } catch (KubernetesClientException | StaleException e) {
            failure = DrainPlanner.Failure.after(
                    ofStatus ? memory.failedStatusPatch : memory.failedPatch,
                    world.clock().instant(),
                    Failures.describe(e));
        }
        if (ofStatus) {
            memory.failedStatusPatch = failure;
        } else {
            memory.failedPatch = failure;
        }
    }

    void evict(Machine machine, DrainPlanner.Evict step, Memory memory) {
        DrainPlanner.Pass before = requireNonNullElse(memory.evictions.state().result(), DrainPlanner.Pass.NONE);
        Target target = world.target(machine);
        memory.evictions.start(
                target.lane(),
                () -> {
                    Map<Key, String> refusals = evictNow(target, step.pods());
                    return before.then(world.clock().instant(), step, refusals);
                },
                () -> world.machines().wake(Key.of(machine)));
    }

    /** After one eviction goes unanswered, the rest are not tried: each would wait as long. */
    private static Map<Key, String> evictNow(Target target, List<Pod> pods) {
        Map<Key, String> refusals = new HashMap<>();
        for (int next = 0; next < pods.size(); next++) {
            Pod pod = pods.get(next);
            try {
                target.workloads().evict(pod).ifPresent(why -> refusals.put(Key.of(pod), why));
            } catch (RuntimeException e) {
                pods.subList(next, pods.size()).forEach(left -> refusals.put(Key.of(left), Failures.describe(e)));
                break;
            }
        }
        return refusals;
    }
}
