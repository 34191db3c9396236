package dev.slipway.cli.destroy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.Host;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.create.Handover;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.plan.ManifestOverlay;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.kube.Json;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.record.LaunchRecord;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster as manifests, the objects of a backup, or what an unfinished command left describe it. */
record DescribedCluster(ObjectSet files, Cluster cluster) {
    private static final String UNSEEN =
            "Any volumes and load balancers that the cluster's add-ons made. They cannot be"
                    + " listed without its API server, so look for them in your cloud.";

    /** @param name which of the files' Clusters, if they have several */
    static DescribedCluster of(List<Manifest> manifests, @Nullable String name) {
        ObjectSet files = latest(ManifestOverlay.of(manifests, "default").manifests().stream()
                // A backup's word on a Host is old, and without a status its server is asked.
                .map(json -> parse(json.path("kind").asText().equals("Host") ? json.without("status") : json)));
        List<Cluster> built = files.all(Cluster.class).stream()
                .filter(cluster ->
                        cluster.getSpec().buildsControlPlane() && (name == null || name.equals(Names.of(cluster))))
                .toList();
        if (built.size() != 1) {
            throw new InvalidInputException(
                    "--filename",
                    built.isEmpty()
                            ? "the files have no Cluster " + (name == null ? "" : name + " ") + "with spec.controlPlane"
                            : "the files have several Clusters; name one, as in slipway destroy "
                                    + Names.of(built.get(0)) + " -f DIR");
        }
        return new DescribedCluster(files, built.get(0));
    }

    /** Describes the cluster of an unfinished command, with no files. */
    static Subject leftIn(StateDirectory state) {
        if (sourceIn(state) == Subject.Source.DESTROY) {
            return resumed(state, stored(state));
        }
        Cluster cluster = state.objects()
                .get(Cluster.class, state.cluster())
                .orElseThrow(
                        () -> new CommandException("the unfinished command has stored no Cluster yet; add -f DIR"));
        return new DescribedCluster(new ObjectSet(List.of()), cluster).subject(state);
    }

    /** Once a command has handed the cluster over, what it left here no longer counts. */
    static Subject.Source sourceIn(StateDirectory state) {
        if (Teardown.begun(state).isPresent()) {
            return Subject.Source.DESTROY;
        }
        String command = state.checkpoint().map(Checkpoint::command).orElse(Teardown.COMMAND);
        if (command.equals(Teardown.COMMAND) || Handover.Stage.of(state) == Handover.Stage.HANDED_OVER) {
            return Subject.Source.FILES;
        }
        return command.equals("create") ? Subject.Source.CREATE : Subject.Source.RECOVER;
    }

    Key key() {
        return Key.of(cluster);
    }

    /** @throws CommandException if the cluster must not be destroyed */
    Subject subject(StateDirectory state) {
        Subject.Source source = sourceIn(state);
        ObjectSet stored = source == Subject.Source.FILES ? new ObjectSet(List.of()) : stored(state);
        // The user can edit the files but not the stored objects, and only those have the claims and the launches.
        ObjectSet all = latest(Stream.of(files, stored, files.filter(DescribedCluster::isEditable))
                .flatMap(set -> set.objects().stream()));
        if (source == Subject.Source.DESTROY) {
            return resumed(state, all);
        }
        Set<Key> launchedHere = stored.all(Machine.class).stream()
                .filter(machine -> !machine.getSpec().isWorker() && Names.annotation(machine, Names.RETIRED) == null)
                .map(Key::of)
                .collect(Collectors.toSet());
        if (source == Subject.Source.CREATE) {
            // Any instance but those of the stored Machines is an earlier cluster's, which may be protected.
            Cluster built = state.objects().get(Cluster.class, key()).orElse(cluster);
            return new Subject(
                    source,
                    state.installation(),
                    Footprint.of(built, stored, Set.of()).withoutParents().withLaunchedHere(launchedHere),
                    Remains.of(built, stored, secretsOf(all)),
                    Subject.backupsOf(built).toList());
        }
        Refusals.requireNone(
                key(),
                Stream.of(
                        Refusals.protections(
                                cluster, all, object -> "set it to false in the files that you give with -f"),
                        Refusals.dependents(cluster, files, "to leave its instances running, take it out of the files"),
                        Refusals.annotations(key(), files),
                        Refusals.otherInstallations(state.installation(), key(), all),
                        missing(all)));
        return new Subject(
                source,
                state.installation(),
                Footprint.of(cluster, all, Set.of()).withLaunchedHere(launchedHere),
                Remains.of(cluster, all, secretsOf(all)),
                Stream.concat(Subject.backupsOf(cluster), Stream.of(UNSEEN)).toList());
    }

    /** Without a class there is no knowing where its instances are, unless Machines say so. */
    private Stream<String> missing(ObjectSet all) {
        Set<Key> known = Stream.concat(
                        all.all(NodeClass.class).stream().map(Key::of),
                        all.all(Machine.class).stream()
                                .filter(machine ->
                                        LaunchRecord.readable(machine).isPresent())
                                .map(MachineContext::classOf))
                .collect(Collectors.toSet());
        return Remains.classesOf(cluster, all).stream()
                .filter(name -> !known.contains(name))
                .map(name ->
                        "the files have no NodeClass " + name + ", which says where to look for instances; add it");
    }

    private static Subject resumed(StateDirectory state, ObjectSet withCredentials) {
        ObjectSet stored = stored(state);
        Footprint footprint = Teardown.begun(state).orElseThrow();
        Function<Key, Optional<Secret>> secrets = secretsOf(withCredentials);
        List<HasMetadata> remains = new ArrayList<>(
                Remains.of(stored.all(Machine.class), stored.all(NodeClass.class), stored.all(Host.class), secrets));
        // An account is listed to the end, even when the Machines that led to it are gone.
        footprint
                .accounts()
                .forEach(account ->
                        account.connection().secret().flatMap(secrets).ifPresent(remains::add));
        return new Subject(Subject.Source.DESTROY, state.installation(), footprint, remains, List.of());
    }

    private static boolean isEditable(HasMetadata object) {
        return Stream.of(Cluster.class, MachineSet.class, Secret.class).anyMatch(kind -> ObjectSet.is(kind, object));
    }

    private static Function<Key, Optional<Secret>> secretsOf(ObjectSet objects) {
        List<Secret> secrets = objects.all(Secret.class);
        return key ->
                secrets.stream().filter(secret -> Key.of(secret).equals(key)).findFirst();
    }

    static ObjectSet stored(StateDirectory state) {
        return new ObjectSet(
                state.objects().list().stream().map(DescribedCluster::parse).toList());
    }

    /** Of two objects with one kind and name, the later counts. */
    private static ObjectSet latest(Stream<HasMetadata> objects) {
        Map<String, HasMetadata> byName = new HashMap<>();
        objects.forEach(object -> byName.put(object.getKind() + " " + Key.of(object), object));
        return new ObjectSet(List.copyOf(byName.values()));
    }

    private static HasMetadata parse(JsonNode json) {
        return Json.read(json.toString(), GenericKubernetesResource.class)
                .orElseThrow(() -> new InvalidInputException(
                        "--filename",
                        "the metadata of " + json.path("kind").asText() + " "
                                + json.at("/metadata/name").asText() + " cannot be read"));
    }
}
