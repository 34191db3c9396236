package dev.slipway.machineset;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Key;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.Names;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.kube.MergePatch;
import dev.slipway.nodeclass.Revision;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Writes what others read off a MachineSet: the fields that its author left out, and the autoscaler's annotations. */
final class SetPublisher {
    private final SetSurroundings world;
    private final Map<Key, TypeLookup> lookups = new ConcurrentHashMap<>();

    private record TypeLookup(List<String> names, BackgroundCall<List<ResolvedClass.InstanceType>> call) {}

    SetPublisher(SetSurroundings world) {
        this.world = world;
    }

    /** Empty when there is nothing to write. */
    MergePatch patch(SetObserver.Seen seen) {
        MachineSet set = seen.set();
        MergePatch patch = new MergePatch();
        if (!set.hasFinalizer(Names.MACHINE_SET)) {
            patch.addFinalizer(set, Names.MACHINE_SET);
        }
        MachineSetSpec.Selector selector = set.getSpec().selector();
        if (selector == null || selector.matchLabels().isEmpty()) {
            patch.spec("selector", new MachineSetSpec.Selector(Upkeep.selector(set)));
        }
        hints(seen).ifPresent(hints -> publish(set, hints, patch));
        return patch;
    }

    /** Removing the field from Git must not shrink a pool, so there is no default in the schema and no cap here. */
    static int absentReplicas(MachineSet set, int live) {
        MachineSetSpec.Autoscaling autoscaling = set.getSpec().autoscaling();
        Integer last = set.getStatus().observedReplicas();
        int fewest = autoscaling != null ? autoscaling.fewest() : last == null ? 1 : 0;
        return Math.max(fewest, requireNonNullElse(last, live));
    }

    void forget(Key set) {
        lookups.remove(set);
    }

    /** Empty while they cannot be worked out, so that those on show stay. */
    private Optional<Map<String, String>> hints(SetObserver.Seen seen) {
        MachineSetSpec spec = seen.set().getSpec();
        MachineSetSpec.Autoscaling autoscaling = spec.autoscaling();
        if (autoscaling == null) {
            return Optional.of(Map.of());
        }
        boolean held = seen.pool().state().halt() != null || seen.pool().hold() != null || seen.draft() == null;
        Revision launching = held && seen.good() != null ? seen.good() : seen.draft();
        // The autoscaler cannot read a pool that has bounds and no replicas, and one such pool blinds it to all.
        if (launching == null || spec.replicas() == null) {
            return Optional.empty();
        }
        Map<String, String> hints = new TreeMap<>(AutoscalerHints.bounds(autoscaling));
        types(Key.of(seen.set()), launching)
                .ifPresentOrElse(
                        types -> hints.putAll(AutoscalerHints.capacity(spec, launching, types)),
                        () -> published(seen.set())
                                .forEach(key -> hints.putIfAbsent(
                                        key, requireNonNullElse(Names.annotation(seen.set(), key), ""))));
        return Optional.of(hints);
    }

    /** Types that a template names in place of its class's have to be looked up. */
    private Optional<List<ResolvedClass.InstanceType>> types(Key set, Revision revision) {
        List<String> names = revision.instanceTypes();
        List<ResolvedClass.InstanceType> known = revision.resolved().instanceTypes().stream()
                .filter(type -> names.contains(type.name()))
                .toList();
        if (known.size() == Set.copyOf(names).size()) {
            return Optional.of(known);
        }
        TypeLookup lookup = lookups.compute(
                set,
                (key, last) -> last != null && last.names().equals(names)
                        ? last
                        : new TypeLookup(names, new BackgroundCall<>(world.clock())));
        if (lookup.call().state().isDue(world.clock().instant(), Duration.ofDays(1))) {
            revision.connection(
                            world.clouds(),
                            set.namespace(),
                            world.sets()
                                    .get(set)
                                    .flatMap(found -> world.classes()
                                            .get(set.sibling(found.getSpec()
                                                    .template()
                                                    .spec()
                                                    .nodeClassName()))))
                    .map(world.clouds()::account)
                    .ifPresent(account -> lookup.call()
                            .start(
                                    account.reads(),
                                    () -> account.api().instanceTypes(names),
                                    () -> world.sets().wake(set)));
        }
        return Optional.ofNullable(lookup.call().state().result()).filter(found -> !found.isEmpty());
    }

    private static void publish(MachineSet set, Map<String, String> hints, MergePatch patch) {
        Map<String, String> wanted = new TreeMap<>(hints);
        if (!hints.isEmpty()) {
            wanted.put(Names.OWNED, String.join(",", hints.keySet()));
        }
        Stream.concat(Stream.concat(published(set), Stream.of(Names.OWNED)), wanted.keySet().stream())
                .filter(key -> !Objects.equals(wanted.get(key), Names.annotation(set, key)))
                .forEach(key -> patch.annotation(key, wanted.get(key)));
    }

    private static Stream<String> published(MachineSet set) {
        return Stream.ofNullable(Names.annotation(set, Names.OWNED))
                .flatMap(keys -> Arrays.stream(keys.split(",", -1)));
    }
}
