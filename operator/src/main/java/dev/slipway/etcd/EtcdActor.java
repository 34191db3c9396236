package dev.slipway.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.etcd.backup.BackupSource;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.client.EtcdClient;
import dev.slipway.etcd.machine.MemberFiles;
import dev.slipway.etcd.machine.MemberMachineTemplate;
import dev.slipway.etcd.machine.ResourceFactory;
import dev.slipway.etcd.plan.Compaction;
import dev.slipway.etcd.plan.EtcdObservation;
import dev.slipway.etcd.plan.EtcdStep;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.MemberMachine;
import dev.slipway.etcd.survey.BackupSources;
import dev.slipway.handoff.HandoffSupplies;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.Store;
import dev.slipway.nodeclass.Revision;
import dev.slipway.nodeclass.RevisionStore;
import dev.slipway.pki.Digests;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

record EtcdActor(EtcdContext context, ReconcileInput input, EtcdControllerState memory) {
    /** A backup holds up a roll or a defragmentation, so one that is due must start before the planner runs. */
    Backups.Report reconcileBackups() {
        EtcdObservation observation = input.observation();
        BackupSource source = BackupSources.choose(
                observation.survey(),
                observation
                        .ledger()
                        .defragmenting(observation.now())
                        .map(Ledger.Entry::clientUrl)
                        .orElse(null),
                url -> context.dialer().dial(url, input.keys().tls()),
                cluster().keySecrets().stream().map(Key::name).toList());
        return context.backupHooks().reconcileBackups(cluster(), source, input.rollId());
    }

    void take(EtcdStep step) {
        // Only a ledger write is under the EtcdCluster's lock. A cache can miss a newer ledger, a pause or a deletion.
        if (!(step instanceof EtcdStep.WriteLedger)) {
            context.clusters().requireCurrent(cluster());
        }
        Runnable action = switch (step.kind()) {
            case WRITE_LEDGER -> () -> writeLedger((EtcdStep.WriteLedger) step);
            case CREATE_SLOT -> () -> createSlot((EtcdStep.CreateSlot) step);
            case DELETE_SLOT -> () -> deleteSlot((EtcdStep.DeleteSlot) step);
            case RELEASE_SLOT -> () -> releaseSlot((EtcdStep.ReleaseSlot) step);
            case CREATE_MACHINE -> () -> createMachine((EtcdStep.CreateMachine) step);
            case DELETE_MACHINE -> () -> deleteMachine((EtcdStep.DeleteMachine) step);
            case ADD_HOOK ->
                () -> setHook(((EtcdStep.AddHook) step).machine(), cluster().asParent());
            case REMOVE_HOOK -> () -> setHook(((EtcdStep.RemoveHook) step).machine(), null);
            case SUPPLY -> () -> supply((EtcdStep.Supply) step);
            case ADD_LEARNER -> send((EtcdStep.AddLearner) step, (etcd, call) -> etcd.addLearner(call.peerUrl()));
            case PROMOTE -> send((EtcdStep.Promote) step, (etcd, call) -> etcd.promote(call.memberId()));
            case REMOVE -> send((EtcdStep.Remove) step, (etcd, call) -> etcd.remove(call.memberId()));
            case MOVE_LEADER -> send((EtcdStep.MoveLeader) step, (etcd, call) -> etcd.moveLeader(call.memberId()));
            case DEFRAGMENT -> send((EtcdStep.Defragment) step, EtcdActor::defragment);
            case DISARM -> send((EtcdStep.Disarm) step, (etcd, call) -> etcd.disarm(call.alarm()));
        };
        action.run();
    }

    private <C extends EtcdStep.Call> Runnable send(C call, BiConsumer<EtcdClient, C> request) {
        return () -> memory.connections.send(call, etcd -> request.accept(etcd, call));
    }

    static void defragment(EtcdClient etcd, EtcdStep.Defragment step) {
        Compaction compaction = step.compaction();
        if (compaction != null) {
            long kept = step.revision() - 1;
            while (kept > compaction.revisionsKept() && etcd.status().databaseBytesInUse() > compaction.targetBytes()) {
                kept = Math.max(kept / 2, compaction.revisionsKept());
                etcd.compact(step.revision() - kept);
            }
        }
        etcd.defragment();
    }

    private void writeLedger(EtcdStep.WriteLedger step) {
        if (step.ledger().origin() != input.observation().ledger().origin()) {
            requireNoneRetired(input.resources());
        }
        context.clusters().patch(cluster(), step.ledger().writeTo(new MergePatch()));
        EtcdStep.Event event = step.event();
        if (event != null && event.warns()) {
            context.events().warning(cluster(), event.reason(), event.message());
        } else if (event != null) {
            context.events().normal(cluster(), event.reason(), event.message());
        }
    }

    private void createSlot(EtcdStep.CreateSlot step) {
        requireCurrent(context.members(), input.resources().members(), name -> true);
        context.members().create(ResourceFactory.member(cluster(), step.slot()));
    }

    private void deleteSlot(EtcdStep.DeleteSlot step) {
        requireCurrent(context.members(), input.resources().members(), name -> true);
        context.members().delete(input.resources().member(step.slot()));
    }

    private void releaseSlot(EtcdStep.ReleaseSlot step) {
        EtcdMember member = input.resources().member(step.slot());
        context.members().patch(member, new MergePatch().removeFinalizer(member, Names.ETCD_FINALIZER));
    }

    private void createMachine(EtcdStep.CreateMachine step) {
        requireCurrentMachines();
        MemberMachineTemplate template = requireNonNull(input.templates().get(step.slot()));
        Revision revision = store(cluster(), template.revision());
        String name = step.slot() + "-" + Digests.base36(context.entropy().bytes(8), 5);
        context.machines().create(ResourceFactory.machine(input, step, name, revision.id()));
        context.events().normal(cluster(), "CreatedMachine", "created Machine " + name + " in " + step.zone());
    }

    private void deleteMachine(EtcdStep.DeleteMachine step) {
        requireCurrentMachines();
        context.machines().delete(input.resources().machine(step.machine()));
        context.events().normal(cluster(), "DeletingMachine", "deleting Machine " + step.machine() + ": " + step.why());
    }

    private void setHook(String name, @Nullable String owner) {
        context.machines().patch(input.resources().machine(name), new MergePatch().annotation(Names.ETCD_HOOK, owner));
    }

    private void supply(EtcdStep.Supply step) {
        Machine machine = input.resources().machine(step.machine());
        HandoffSupplies.Request request = HandoffSupplies.requestOf(machine).orElseThrow();
        context.supplies().supply(machine, MemberFiles.of(input, step, request));
    }

    /** Only revisions that this process has seen in use are deleted. Any other is deleted with the cluster. */
    void pruneRevisions() {
        EtcdClusterResources resources = input.resources();
        Set<String> inUse = new HashSet<>();
        resources.everyMachine().stream()
                .map(machine -> Names.annotation(machine, Names.REVISION))
                .filter(Objects::nonNull)
                .forEach(inUse::add);
        input.templates().values().stream()
                .map(template -> template.revision().id())
                .filter(memory.revisions::contains)
                .forEach(inUse::add);
        for (String id : memory.revisions) {
            if (!inUse.contains(id)) {
                context.revisions().delete(resources.key().sibling(RevisionStore.secretName(resources.cluster(), id)));
            }
        }
        memory.revisions.retainAll(inUse);
        memory.revisions.addAll(inUse);
    }

    private EtcdCluster cluster() {
        return input.resources().cluster();
    }

    /**
     * An earlier release may have stored this ID with its own units and scripts. New Machines then get an ID with
     * another second half, which replaces no running Machine.
     */
    private Revision store(EtcdCluster cluster, Revision wanted) {
        if (context.revisions().store(cluster, wanted).revision().additions().equals(wanted.additions())) {
            return wanted;
        }
        byte[] digest = Digests.sha256((wanted.id() + Json.write(wanted.additions())).getBytes(UTF_8));
        String id = Revision.inputsOf(wanted.id()) + "-" + Digests.base36(digest, 8);
        return context.revisions()
                .store(cluster, Json.edit(wanted, Revision.class, tree -> tree.put("id", id)))
                .revision();
    }

    private void requireCurrentMachines() {
        List<String> slots = input.resources().members().stream().map(Names::of).toList();
        List<Machine> machines = input.resources().everyMachine();
        requireCurrent(context.machines(), machines, name -> slots.contains(MemberMachine.slotOf(name)));
    }

    /** Counting from a stale cache would create or delete one object too many. */
    private <T extends HasMetadata> void requireCurrent(Store<T> store, List<T> cached, Predicate<String> named) {
        Function<List<T>, Map<String, Boolean>> deleted = objects -> objects.stream()
                .filter(object -> named.test(Names.of(object)) && cluster().isParentOf(object))
                .collect(Collectors.toMap(Names::of, HasMetadata::isMarkedForDeletion));
        Key key = Key.of(cluster());
        if (!deleted.apply(store.live(key.namespace(), named)).equals(deleted.apply(cached))) {
            throw new StaleException("the children of EtcdCluster " + key + " have changed");
        }
    }

    /** A cache that has a restore's new ledger, but not yet its retired Machines, would end that restore for good. */
    private void requireNoneRetired(EtcdClusterResources resources) {
        Set<String> names = resources.machines().stream().map(Names::of).collect(Collectors.toSet());
        long current = context.machines().live(resources.key().namespace(), names::contains).stream()
                .filter(machine -> Names.annotation(machine, Names.RETIRED) == null)
                .count();
        if (current != names.size()) {
            throw new StaleException("the Machines of EtcdCluster " + resources.key() + " have changed");
        }
    }
}
