package dev.slipway.cli.create;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Host;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.install.OperatorManifests;
import dev.slipway.cli.local.Checkpoint;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.LocalOperator;
import dev.slipway.cli.local.Progress;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.move.ApiObjects;
import dev.slipway.cli.move.Holds;
import dev.slipway.cli.move.ObjectTransfer;
import dev.slipway.cluster.objects.ObjectSet;
import dev.slipway.cluster.objects.ObjectSource;
import dev.slipway.kube.SecretTexts;
import dev.slipway.kube.client.Clients;
import dev.slipway.kube.client.ServerClock;
import dev.slipway.kube.hold.Hold;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.route.Route;
import dev.slipway.target.client.ApiConnector;
import dev.slipway.target.connection.Kubeconfig;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands a cluster from the controllers on this computer to an operator inside it, so that the two never both act. The
 * operator is held from before it starts until the local controllers have stopped for good and it has every object.
 *
 * <p>Call {@link #install}, {@link #awaitOperator}, {@link #stop} and {@link #transfer} in that order, and leave out those
 * that {@link #stage} has passed. The state directory must have a checkpoint by then.
 */
public final class Handover implements AutoCloseable {
    private final Purpose purpose;
    private final StateDirectory state;
    private final Route route;
    private final KubeconfigFile file;
    private final Waits waits;
    private @Nullable KubernetesClient client;
    private @Nullable Hold hold;

    /** The command, as its hold names it. */
    public enum Purpose {
        CREATE("Create", "slipway create has not handed this cluster over yet; run it again"),
        RECOVER("Recover", "slipway recover has not handed this cluster over yet; run it again");

        final String value;
        final String message;

        Purpose(String value, String message) {
            this.value = value;
            this.message = message;
        }
    }

    /** Where the objects that count are. The values are stored in the checkpoint. */
    public enum Stage {
        /** Here, and the local controllers may run. Any stage that a command adds of its own counts as this one. */
        LOCAL("Local"),
        /** Here, but no controller may run on them again. The cluster may have part of a copy, under the hold. */
        STOPPED("Stopped"),
        /** In the cluster, which may still be held. */
        HANDED_OVER("HandedOver");

        private final String value;

        Stage(String value) {
            this.value = value;
        }

        public String value() {
            return value;
        }

        public static Stage of(StateDirectory state) {
            String stored = state.checkpoint().map(Checkpoint::stage).orElse("");
            return Stream.of(values())
                    .filter(stage -> stage.value.equals(stored))
                    .findFirst()
                    .orElse(LOCAL);
        }
    }

    public Handover(Purpose purpose, StateDirectory state, LocalFlags local, HandoverFlags flags, Progress progress) {
        this.purpose = purpose;
        this.state = state;
        this.route = local.route();
        this.file = new KubeconfigFile(flags.kubeconfig());
        this.waits = new Waits(progress, InstantSource.system());
    }

    public Stage stage() {
        return Stage.of(state);
    }

    /** An existing file is accepted only if it has the same CA as the kubeconfig among the local objects. */
    public void requireKubeconfigWritable() {
        file.requireWritable(
                localKubeconfig().map(Kubeconfig::parse).map(Kubeconfig::caPem).orElse(null));
    }

    /**
     * Writes the kubeconfig, holds the namespace, and starts the operator on its way. Call it as soon as the endpoint
     * answers. After the handover it only applies the operator again.
     *
     * @param manifests null to keep the operator that the cluster has
     * @param first objects that the operator's pods need, such as their environment
     */
    public void install(@Nullable OperatorManifests manifests, List<ObjectNode> first) {
        boolean isHandedOver = stage() == Stage.HANDED_OVER;
        if (!isHandedOver) {
            file.write(localKubeconfig().orElseThrow());
        }
        ClusterOperator operator = operator();
        if (manifests != null) {
            operator.prepare(manifests, first);
        }
        if (!isHandedOver) {
            // A restored etcd may have any hold that the cluster once had.
            waits.retry(
                    "the hold",
                    () -> hold =
                            holds().place(purpose.value, null, purpose.message, other -> purpose == Purpose.RECOVER));
            ObjectSet classes = ObjectSet.withReferences(
                    source(),
                    state.cluster().namespace(),
                    objects().filter(Handover::saysHowToLaunch).objects());
            operator.giveClassesToCheck(classes);
        }
        if (manifests != null) {
            operator.install(manifests);
        }
    }

    /** Waits until the operator has acknowledged the hold, and has itself found each NodeClass usable. */
    public void awaitOperator() {
        operator()
                .awaitUsable(
                        requireNonNull(hold),
                        state.objects().list(NodeClass.class),
                        state.objects().list(Machine.class));
    }

    /**
     * Stops the local controllers. A machine that they launched can get its handoff from nobody else.
     *
     * @return false if one still waits for that, so that they must be started again; otherwise they never may
     */
    public boolean stop(LocalOperator controllers) {
        controllers.close();
        if (state.objects().list(Machine.class).stream()
                .filter(machine -> !machine.getSpec().isWorker() && !machine.isMarkedForDeletion())
                .flatMap(machine -> LaunchRecord.readable(machine).stream())
                .anyMatch(launch -> launch.failure() == null && (launch.isOpen() || launch.hasOpenHandoff()))) {
            return false;
        }
        record(Stage.STOPPED);
        return true;
    }

    /** Copies the objects, lets the operator act, and removes the local ones with their keys. */
    public void transfer() {
        if (stage() == Stage.LOCAL) {
            throw new IllegalStateException("the local controllers have not been stopped");
        }
        LocalObjects local = state.objects();
        if (stage() == Stage.STOPPED) {
            // Then Ready can come only from the operator, which must reach etcd and the endpoint from where it runs.
            for (String kind : List.of(HasMetadata.getKind(Cluster.class), HasMetadata.getKind(EtcdCluster.class))) {
                local.get(kind, state.cluster()).ifPresent(object -> {
                    object.withObjectProperty("status").remove("conditions");
                    local.put(object);
                });
            }
            waits.retry("the objects to be copied", () -> copy(objects()));
            file.write(localKubeconfig().orElseThrow());
            record(Stage.HANDED_OVER);
        }
        waits.retry(
                "the hold to end",
                () -> holds().current()
                        .filter(found -> found.isFor(purpose.value))
                        .ifPresent(holds()::release));
        for (ObjectNode object : local.list()) {
            local.remove(
                    object.path("kind").asText(),
                    new Key(
                            object.at("/metadata/namespace").asText(),
                            object.at("/metadata/name").asText()));
        }
    }

    /** Waits for the operator's own Ready on the Cluster and its pools. Returns what the cluster still lacks. */
    public List<String> awaitWorkers() {
        return operator().awaitWorkers();
    }

    /** The backups so far are of a cluster without its operator and its workers, so this takes another. */
    public void backUp() {
        operator().backUp();
    }

    /** Returns the administrator's client, which this closes. */
    public KubernetesClient client() {
        if (client == null) {
            Optional<Kubeconfig> kubeconfig = stage() == Stage.HANDED_OVER
                    ? file.read().filter(this::isRecorded)
                    : localKubeconfig().map(Kubeconfig::parse);
            client = connect(
                    kubeconfig.orElseThrow(() -> new CommandException("the cluster has its keys now, and " + file.path()
                            + " is not its kubeconfig; give the same --kubeconfig-out as before")),
                    route);
        }
        return client;
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
        }
    }

    static KubernetesClient connect(Kubeconfig kubeconfig, Route route) {
        return Clients.create(ApiConnector.configOf(kubeconfig), new ServerClock(InstantSource.system()), route);
    }

    private void copy(ObjectSet set) {
        if (!holds().isAcknowledged(requireNonNull(hold))) {
            throw new CommandException("the operator has not acknowledged the hold");
        }
        ObjectTransfer transfer = new ObjectTransfer(client());
        if (purpose == Purpose.RECOVER) {
            transfer.remove(ObjectSet.ofCluster(new ApiObjects(client()), state.cluster(), true)
                    .filter(set.names().or(Handover::saysHowToLaunch).negate()));
        }
        transfer.copy(set);
        transfer.verify(set);
    }

    /** The checkpoint also notes the CA, by which a later run knows the file that is then the only way in. */
    private void record(Stage stage) {
        state.save(state.checkpoint()
                .orElseThrow()
                .with(
                        "ca",
                        requireNonNull(Kubeconfig.parse(localKubeconfig().orElseThrow())
                                .caPem()))
                .at(stage.value));
    }

    private boolean isRecorded(Kubeconfig kubeconfig) {
        return state.checkpoint()
                .flatMap(checkpoint -> checkpoint.value("ca"))
                .equals(Optional.ofNullable(kubeconfig.caPem()));
    }

    private static boolean saysHowToLaunch(HasMetadata object) {
        return ObjectSet.is(NodeClass.class, object) || ObjectSet.is(Host.class, object);
    }

    private Optional<String> localKubeconfig() {
        return state.objects()
                .get(Cluster.class, state.cluster())
                .flatMap(cluster -> state.objects().get(Secret.class, cluster.kubeconfigSecret()))
                .map(secret -> SecretTexts.of(secret).get(Cluster.KUBECONFIG_KEY));
    }

    private ObjectSet objects() {
        return ObjectSet.ofNamespace(source(), state.cluster().namespace());
    }

    private ObjectSource source() {
        return ObjectSource.of(state.objects()::list, state.objects());
    }

    private Holds holds() {
        return new Holds(client(), state.cluster().namespace());
    }

    private ClusterOperator operator() {
        return new ClusterOperator(client(), state.cluster(), waits);
    }
}
