package dev.slipway.cli.recover;

import com.google.common.base.Splitter;
import dev.slipway.api.ApiServerHealth;
import dev.slipway.api.Condition;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.cli.local.Progress;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Server;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cloud.inventory.UnclaimedInstances;
import dev.slipway.etcd.machine.ResourceFactory;
import dev.slipway.kube.MergePatch;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives each old control-plane instance a Machine for the restore to stop and delete, and frees their Hosts. */
record OldMachines(LocalCopy copy, StateDirectory state, Clouds clouds, Progress progress) {
    /** In the checkpoint, the Machine with the newest data. */
    static final String SURVIVOR = "survivor";

    /** In the checkpoint, when every old instance was known to be off. */
    static final String STOPPED_AT = "stoppedAt";

    private static final String ERASED = "erased";

    /**
     * Each Machine is stopped from the start, so it can never launch an instance.
     *
     * @return whether any instance had no Machine
     */
    boolean adopt(List<Instance> instances, String oldClusterID) {
        requireNoOtherRecovery(instances);
        Set<String> known = copy.controlPlane().stream().map(Names::of).collect(Collectors.toCollection(HashSet::new));
        boolean any = false;
        for (Instance instance : instances) {
            if (known.add(UnclaimedInstances.machineOf(instance))) {
                Machine machine = ResourceFactory.adopting(copy.etcd(), instance);
                machine.getMetadata().getAnnotations().putAll(Map.of(Names.RETIRED, oldClusterID, Names.STOP, "true"));
                copy.objects().create(machine);
                progress.step("  instance " + instance.id() + " is newer than the objects, and is removed too");
                any = true;
            }
        }
        return any;
    }

    /** The lost operator launched nothing once it was off, so a later instance without a Machine is someone else's. */
    void requireNoOtherRecovery(List<Instance> instances) {
        Instant stoppedAt = state.checkpoint()
                .flatMap(found -> found.value(STOPPED_AT))
                .map(Instant::parse)
                .orElse(Instant.MAX);
        Set<String> known = copy.controlPlane().stream().map(Names::of).collect(Collectors.toSet());
        for (Instance instance : instances) {
            if (instance.launchedAt().isAfter(stoppedAt) && !known.contains(UnclaimedInstances.machineOf(instance))) {
                throw new SupersededException(
                        "something else has launched the control-plane instance " + instance.id(), state);
            }
        }
    }

    List<Machine> retired() {
        return copy.controlPlane().stream().filter(OldMachines::isRetired).toList();
    }

    static boolean isRetired(Machine machine) {
        return Names.annotation(machine, Names.RETIRED) != null;
    }

    /** Says whether old machines will have to be erased before the restored cluster is whole. */
    boolean lackSpareHosts() {
        return servers()
                .filter(servers -> servers.stream().filter(Server::free).count()
                        < copy.etcd().getSpec().replicasOrDefault())
                .isPresent();
    }

    /**
     * Erases one old machine at a time, the survivor last, and each only once its predecessor's Host serves.
     *
     * @return whether the cluster waits for a Host that this has freed, or is going to
     */
    boolean freeAHostIfNeeded() {
        Checkpoint checkpoint = state.checkpoint().orElseThrow();
        List<String> erased = Splitter.on(',')
                .omitEmptyStrings()
                .splitToList(checkpoint.value(ERASED).orElse(""));
        List<Machine> going = retired().stream()
                .filter(machine -> erased.contains(Names.of(machine)))
                .toList();
        going.forEach(this::erase);
        List<Server> servers = servers().orElse(List.of());
        List<Machine> launched = copy.controlPlane().stream()
                .filter(machine -> !isRetired(machine) && machine.getSpec().providerID() != null)
                .toList();
        Set<Key> holders = servers.stream()
                .filter(server -> !server.free())
                .flatMap(server -> Stream.ofNullable(server.holder()))
                .map(Identity::machine)
                .collect(Collectors.toSet());
        Optional<Machine> next = retired().stream()
                .filter(machine -> holders.contains(Key.of(machine)))
                .min(Comparator.comparing(
                        machine -> checkpoint.value(SURVIVOR).equals(Optional.of(Names.of(machine)))));
        if (next.isPresent()
                && going.isEmpty()
                && needsAHost()
                && servers.stream().noneMatch(Server::free)
                && launched.size() >= erased.size()
                && launched.stream().allMatch(ApiServerHealth::serves)) {
            state.save(checkpoint.with(ERASED, String.join(",", erased) + "," + Names.of(next.get())));
            progress.step("  no Host is spare, so Machine " + Names.of(next.get()) + " is erased");
            erase(next.get());
            return true;
        }
        // The Machines that wait for a Host are stalled meanwhile, and so may the cluster be.
        boolean anyFree = servers.stream().anyMatch(Server::free);
        boolean booting = !launched.stream().allMatch(ApiServerHealth::serves);
        return Stream.concat(going.stream(), launched.stream())
                        .noneMatch(
                                machine -> Condition.isTrue(machine.getStatus().conditions(), Condition.STALLED))
                && (erased.isEmpty()
                        ? next.isPresent() && booting && !anyFree
                        : !going.isEmpty() || booting || anyFree);
    }

    void erase(Machine machine) {
        if (Names.annotation(machine, Names.ETCD_HOOK) != null) {
            copy.objects().patch(machine, new MergePatch().annotation(Names.ETCD_HOOK, null));
        }
        if (!machine.isMarkedForDeletion()) {
            copy.objects().delete(machine);
        }
    }

    private boolean needsAHost() {
        return ReadyState.of(copy.etcd().getStatus().conditions())
                .filter(readyState -> readyState.is(Reason.NO_SPARE_HOST))
                .isPresent();
    }

    /** This is empty on a cloud. */
    private Optional<List<Server>> servers() {
        NodeClassSpec spec = copy.controlPlaneClass().getSpec();
        return clouds.provider(spec)
                .flatMap(provider -> provider.servers(copy.cluster().namespace(), spec));
    }
}
