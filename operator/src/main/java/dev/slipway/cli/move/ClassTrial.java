package dev.slipway.cli.move;

import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.api.ReadyState;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cluster.objects.ObjectSet;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Shows that the destination's operator can use the cloud, by letting it check the classes that work in the source. */
final class ClassTrial {
    private static final Duration LIMIT = Duration.ofSeconds(90);

    private final Side destination;
    private final ObjectSet classes;

    /** A class of Hosts is left out, because only the check of a Host logs in, and a held operator makes none. */
    ClassTrial(Side source, Side destination, ObjectSet set) {
        this.destination = destination;
        Predicate<HasMetadata> works = new ObjectSet(List.copyOf(set.all(NodeClass.class).stream()
                        .filter(nodeClass -> nodeClass.getSpec().hosts() == null
                                && nodeClass.resolvedIfCurrent().isPresent()
                                && !nodeClass.isMarkedForDeletion()
                                && !Names.isSet(nodeClass, Names.PAUSED))
                        .toList()))
                .names();
        classes = ObjectSet.withReferences(
                source.server(), source.namespace(), set.filter(works).objects());
    }

    List<String> run(Arrivals arrivals) {
        // A class that was there may still show a failure that the copied Secrets have cured.
        Predicate<HasMetadata> wasThere =
                new Arrivals(destination, false).namesakes(classes).names();
        destination.transfer().copy(arrivals.label(classes));
        List<NodeClass> originals = classes.all(NodeClass.class);
        Polling.until(
                LIMIT,
                () -> originals.stream().allMatch(original -> {
                    NodeClass copy = copyOf(original);
                    return copy.resolvedIfCurrent().isPresent()
                            || (!wasThere.test(original) && state(copy).state() == ReadyState.State.STALLED);
                }));
        return originals.stream()
                .flatMap(original -> problem(original).stream())
                .toList();
    }

    private Optional<String> problem(NodeClass original) {
        NodeClass copy = copyOf(original);
        String wanted = original.resolvedIfCurrent().orElseThrow().account();
        String account = copy.resolvedIfCurrent().map(ResolvedClass::account).orElse(null);
        String subject = "the destination's operator cannot use " + ObjectSet.describe(original) + ": ";
        if (account == null) {
            return Optional.of(subject + state(copy).message());
        }
        return account.equals(wanted)
                ? Optional.empty()
                : Optional.of(subject + "its credentials open the account " + account + "; give it those of " + wanted);
    }

    private NodeClass copyOf(NodeClass original) {
        return destination
                .client()
                .resources(NodeClass.class)
                .inNamespace(destination.namespace())
                .withName(Names.of(original))
                .require();
    }

    private static ReadyState state(NodeClass copy) {
        return ReadyState.of(copy.getStatus().conditions())
                .orElse(ReadyState.waiting("Resolving", "it has not checked the class; see its log"));
    }
}
