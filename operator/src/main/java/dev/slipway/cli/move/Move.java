package dev.slipway.cli.move;

import dev.slipway.cli.CommandException;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.hold.Hold;
import dev.slipway.kube.hold.HoldLease;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Moves some namespaces. The source is not stopped in any until all of them have passed every check. */
public final class Move {
    private final KubernetesClient source;
    private final KubernetesClient destination;
    private final PrintWriter out;
    private final Map<String, NamespaceMove> moves = new LinkedHashMap<>();

    /** @param namespaces none for all that have Slipway's objects */
    public Move(
            KubernetesClient source,
            KubernetesClient destination,
            Set<String> namespaces,
            Duration timeout,
            PrintWriter out) {
        this.source = source;
        this.destination = destination;
        this.out = out;
        for (String namespace : namespaces.isEmpty() ? ask("the source", source, this::findNamespaces) : namespaces) {
            Side from = ask("the source", source, () -> Side.read(source, namespace));
            Side to = ask("the destination", destination, () -> Side.read(destination, namespace));
            NamespaceMove move = new NamespaceMove(from, to, timeout, out::println);
            Optional<Hold> elsewhere = from.hold().filter(hold -> hold.isFor(Hold.MOVED_AWAY) && !move.isDecided());
            if (move.isDone()) {
                out.println(namespace + ": has been moved already");
            } else if (elsewhere.isPresent() && namespaces.isEmpty()) {
                out.println(namespace + ": skipped, since " + elsewhere.get().message());
            } else {
                moves.put(namespace, move);
            }
        }
    }

    void describe() {
        check().forEach((namespace, set) -> {
            NamespaceMove move = moves.get(namespace);
            if (move == null || move.isDecided()) {
                out.println(namespace + ": would finish the move, which is decided already");
                return;
            }
            move.checkLeader();
            out.println(namespace + ": would move " + set);
            for (HasMetadata object : set.objects()) {
                out.println("  " + ObjectSet.describe(object)
                        + (ObjectSet.isUsersConfig(object) ? " (copied; yours stays in the source)" : ""));
            }
        });
        out.println("Nothing was changed. Only the real move tries the destination's access to the cloud,"
                + " before it stops the source.");
    }

    public void run() {
        check();
        try {
            moves.values().forEach(NamespaceMove::prepare);
            moves.values().forEach(NamespaceMove::finish);
        } catch (Refusal refusal) {
            undecided().forEach(move -> attempt(move::abort));
            throw refusal;
        } catch (RuntimeException failure) {
            // The copies stay, so that the next run has less to do. Meanwhile somebody must look after the machines.
            undecided().forEach(move -> attempt(move::releaseSource));
            out.println("The move is unfinished. Run the same command to carry on"
                    + (undecided().isEmpty() ? "." : ", or add --abort to undo it."));
            throw failure;
        }
        if (!moves.isEmpty()) {
            out.println("The destination's operator now manages the machines. Apply your manifests there from now on.");
        }
    }

    void abort() {
        List<NamespaceMove> begun = moves.values().stream()
                .filter(NamespaceMove::hasBegun)
                .sorted(Comparator.comparing(NamespaceMove::isDecided))
                .toList();
        if (begun.isEmpty()) {
            out.println("There is no unfinished move between these two clusters.");
        }
        begun.forEach(NamespaceMove::abort);
    }

    private Map<String, ObjectSet> check() {
        if (!undecided().isEmpty()) {
            CrdCheck.problem(new ApiObjects(source), new ApiObjects(destination))
                    .ifPresent(problem -> {
                        throw new CommandException(problem);
                    });
        }
        Map<String, ObjectSet> sets = new LinkedHashMap<>();
        List<String> problems = new ArrayList<>();
        moves.forEach((namespace, move) -> {
            try {
                sets.put(namespace, move.check());
            } catch (Refusal refusal) {
                problems.addAll(refusal.problems());
            }
        });
        if (!problems.isEmpty()) {
            if (undecided().stream().anyMatch(NamespaceMove::hasBegun)) {
                out.println("An earlier run left a hold. To let the source's operator go on meanwhile, add --abort.");
            }
            throw new Refusal(problems);
        }
        return sets;
    }

    private List<NamespaceMove> undecided() {
        return moves.values().stream().filter(move -> !move.isDecided()).toList();
    }

    /** A namespace that an interrupted move has emptied is found by its hold. */
    private Set<String> findNamespaces() {
        Set<String> found = new TreeSet<>();
        ApiObjects server = new ApiObjects(source);
        ObjectSet.KINDS.forEach(kind -> server.list(kind, null)
                .forEach(object -> found.add(object.getMetadata().getNamespace())));
        Holds.inEveryNamespace(source).stream()
                .filter(lease -> lease.hold().isPresent())
                .map(HoldLease::namespace)
                .forEach(found::add);
        if (found.isEmpty()) {
            throw new CommandException("the source has none of Slipway's objects; check --kubeconfig and --context");
        }
        return found;
    }

    private void attempt(Runnable undo) {
        try {
            undo.run();
        } catch (KubernetesClientException e) {
            out.println("A hold remains, since " + ApiErrors.describe(e) + ". To end it, add --abort.");
        } catch (CommandException e) {
            out.println("A hold may remain, since " + e.getMessage());
        }
    }

    private static <T> T ask(String side, KubernetesClient client, Supplier<T> read) {
        try {
            return read.get();
        } catch (KubernetesClientException e) {
            throw new CommandException(side + ", " + client.getMasterUrl() + ": " + ApiErrors.describe(e)
                    + (e.getCode() == 404 ? "; is Slipway installed there?" : "; check its kubeconfig"));
        }
    }
}
