package dev.slipway.cluster;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Key;
import dev.slipway.cloud.Account;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.LoadBalancer;
import dev.slipway.cloud.Membership;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads the load balancer, changes what is not as wished, and reads again. Its backends share an account and an endpoint. */
record BalancerRound(
        Account account,
        String installation,
        List<Backend> backends,
        Predicate<String> stillWanted,
        InstantSource clock) {

    /** Blocks. Returns whether every call succeeded. */
    boolean run() {
        Map<Backend, CloudException> errors = new HashMap<>();
        try {
            CloudApi api = account.api(backends.get(0).whereabouts().account());
            LoadBalancer balancer = api.loadBalancer(backends.get(0).wish().endpoint());
            List<Backend> changed = new ArrayList<>();
            for (Backend backend : readAmiss(balancer, backends)) {
                try {
                    change(api, balancer, backend);
                    changed.add(backend);
                } catch (RuntimeException e) {
                    errors.put(backend, CloudException.of(e));
                }
            }
            if (!changed.isEmpty()) {
                readAmiss(balancer, changed);
            }
        } catch (RuntimeException e) {
            backends.forEach(backend -> errors.putIfAbsent(backend, CloudException.of(e)));
        }
        backends.forEach(backend -> backend.roundEnded(errors.get(backend), clock.instant()));
        return errors.isEmpty();
    }

    /** Tells each what was read, and returns those that are not as wished. */
    private List<Backend> readAmiss(LoadBalancer balancer, List<Backend> which) {
        Map<String, Membership> found = balancer.read(which.stream()
                .map(backend -> backend.whereabouts().instanceId())
                .toList());
        List<Backend> amiss = new ArrayList<>();
        for (Backend backend : which) {
            Membership membership =
                    requireNonNull(found.get(backend.whereabouts().instanceId()));
            backend.saw(membership, balancer.lingering(), clock.instant());
            if (membership.isMember() != backend.wish().wanted()) {
                amiss.add(backend);
            }
        }
        return amiss;
    }

    private void change(CloudApi api, LoadBalancer balancer, Backend backend) {
        String id = backend.whereabouts().instanceId();
        Optional<Instance> instance = api.describe(List.of(id)).stream()
                .filter(found -> !found.isNotFound())
                .findFirst();
        // Whoever may edit a Machine can put any instance's ID into its record.
        if (instance.filter(found -> !isTaggedFor(found, backend.wish().machine()))
                .isPresent()) {
            throw new CloudException(
                    CloudException.Kind.CONFIGURATION,
                    "NotOwn",
                    "the tags of instance " + id + " do not name it",
                    null);
        }
        if (!backend.wish().wanted()) {
            balancer.remove(id);
        } else if (instance.filter(found -> found.state() == Instance.State.RUNNING)
                .isPresent()) {
            if (stillWanted.test(backend.wish().machine().name())) {
                balancer.add(id);
            }
        } else {
            throw new CloudException(
                    CloudException.Kind.NOT_FOUND, "NotRunning", "instance " + id + " is not running", null);
        }
    }

    private boolean isTaggedFor(Instance instance, Key machine) {
        Identity tagged = instance.identity();
        return tagged != null
                && tagged.machine().equals(machine)
                && tagged.installation().equals(installation);
    }
}
