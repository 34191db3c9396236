package dev.slipway.cluster;

import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterNetwork;
import dev.slipway.api.ClusterStatus;
import dev.slipway.api.Condition;
import dev.slipway.api.ControlPlaneSettings;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.api.Risk;
import dev.slipway.cluster.controlplane.EtcdClusterFactory;
import dev.slipway.cluster.controlplane.EtcdClusterSync;
import dev.slipway.cluster.controlplane.InitialManifests;
import dev.slipway.cluster.endpoint.ApiServerProber;
import dev.slipway.cluster.endpoint.BalancerSync;
import dev.slipway.cluster.endpoint.EndpointReconciler;
import dev.slipway.cluster.keys.AdminKubeconfig;
import dev.slipway.cluster.plan.ClusterReadiness;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.plan.Wait;
import dev.slipway.kube.ApiErrors;
import dev.slipway.target.ConnectionState;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reconciles a Cluster that has {@code spec.controlPlane}. What it keeps in memory is safe to lose. */
final class BuiltClusterReconciler implements ClusterReconciler {
    private static final Duration SOON = Duration.ofSeconds(1);

    /** This many threads can probe seven API servers and a successor at once. */
    private static final int THREADS = 8;

    final String uid;
    private final ClusterContext context;
    private final EtcdClusterSync etcdSync;
    private final EndpointReconciler endpoint;
    private final AdminKubeconfig keys;
    private final InitialManifests initialManifests;

    /** A restarted operator keeps a Cluster Ready while it reconnects and checks the initial manifests. */
    private boolean trustsEarlierReady;

    private record ApiObstacle(ReadyState readyState, boolean atStartup) {}

    BuiltClusterReconciler(Cluster cluster, ClusterContext context, BalancerSync balancer) {
        Key key = Key.of(cluster);
        this.uid = cluster.getMetadata().getUid();
        this.context = context;
        this.etcdSync = new EtcdClusterSync(context);
        this.keys = new AdminKubeconfig(context);
        this.initialManifests = new InitialManifests(context);
        Executor executor = context.executors().open("api servers " + key, THREADS);
        Runnable wake = () -> context.clusters().wake(key);
        var prober = new ApiServerProber(context.apiServers(), executor, context.clock(), wake);
        this.endpoint = new EndpointReconciler(context, balancer, prober);
        this.trustsEarlierReady = Condition.isTrue(cluster.getStatus().conditions(), Condition.READY);
    }

    @Override
    public void pause(ClusterResources resources) {
        etcdSync.pause(resources);
    }

    @Override
    public Optional<Wait> reconcile(ClusterResources resources) {
        Optional<ReadyState> edit = refusing(() -> etcdSync.sync(resources));
        Optional<ReadyState> keyless = refusing(() -> {
            resources.ownEtcd().ifPresent(etcd -> keys.reconcile(resources.cluster(), etcd));
            return Optional.empty();
        });
        Optional<ReadyState> refusal = edit.filter(readyState -> readyState.state() == ReadyState.State.STALLED)
                .or(() -> keyless);
        ClientTls credentials =
                keys.credentials().map(AdminKubeconfig.ProbeCredentials::probe).orElse(null);
        return endpoint.reconcile(resources, credentials, false)
                .map(report -> refusal.isPresent()
                        ? new Wait(refusal.get(), report.recheckAfter())
                        : readiness(resources, report, edit));
    }

    /** The Machines of a deleted Cluster still have to leave the endpoint. */
    @Override
    public Optional<Duration> reconcileDeleted(ClusterResources resources) {
        boolean ending =
                resources.ownEtcd().map(EtcdCluster::isMarkedForDeletion).orElse(true);
        return endpoint.reconcile(resources, null, ending).map(EndpointReconciler.Report::recheckAfter);
    }

    @Override
    public List<Risk> risks(ClusterResources resources) {
        return Stream.concat(
                        keys.risk(context.clock().instant()).stream(),
                        resources.ownEtcd().stream()
                                .flatMap(etcd -> Risk.of(etcd.getStatus().conditions()).stream())
                                .map(risk -> new Risk(
                                        risk.type(), risk.reason(), EtcdClusterFactory.inClusterTerms(risk.message()))))
                .toList();
    }

    @Override
    public ClusterStatus status(ClusterResources resources, List<Condition> conditions) {
        Cluster cluster = resources.cluster();
        ClusterStatus last = cluster.getStatus();
        Optional<ClusterNetwork> network =
                resources.ownEtcd().map(etcd -> etcd.getSpec().controlPlane()).map(ControlPlaneSettings::network);
        return new ClusterStatus(
                cluster.getMetadata().getGeneration(),
                conditions,
                ClusterReadiness.oldestServer(resources)
                        .map(KubernetesVersion::toString)
                        .orElse(last.kubernetesVersion()),
                cluster.getSpec().controlPlaneOrThrow().endpoint().url(),
                network.map(ClusterNetwork::dnsAddress).orElse(null),
                network.map(ClusterNetwork::dnsDomainOrDefault).orElse(null),
                resources.controlPlane().size(),
                ClusterReadiness.serving(resources).size(),
                keys.kubeconfigExpiry().isEmpty()
                        ? last.kubeconfigSecretName()
                        : cluster.kubeconfigSecret().name(),
                keys.kubeconfigExpiry().map(Instant::toString).orElse(last.kubeconfigExpiresAt()),
                keys.credentials()
                        .map(credentials -> credentials.caExpiry().toString())
                        .orElse(last.caExpiresAt()),
                resources.isHome() ? true : null);
    }

    private Wait readiness(
            ClusterResources resources, EndpointReconciler.Report report, Optional<ReadyState> pendingEdit) {
        Optional<ApiObstacle> api = api(resources);
        trustsEarlierReady &= api.filter(ApiObstacle::atStartup).isPresent();
        ReadyState readyState = ClusterReadiness.of(
                resources,
                report,
                trustsEarlierReady ? Optional.empty() : api.map(ApiObstacle::readyState),
                context.clock().instant());
        return new Wait(
                readyState.state() == ReadyState.State.READY ? pendingEdit.orElse(readyState) : readyState,
                api.isPresent() ? Collections.min(List.of(SOON, report.recheckAfter())) : report.recheckAfter());
    }

    private Optional<ApiObstacle> api(ClusterResources resources) {
        String etcdId =
                resources.ownEtcd().map(etcd -> etcd.getStatus().clusterID()).orElse(null);
        if (etcdId == null || ClusterReadiness.serving(resources).isEmpty()) {
            return Optional.of(new ApiObstacle(
                    ReadyState.waiting(Reason.WAITING_FOR_API_SERVER, "waiting for an API server to serve"), false));
        }
        ConnectionState connection = context.targets().connectionState(resources.key());
        if (!connection.isConnected()) {
            return Optional.of(new ApiObstacle(
                    ClusterReadiness.disconnected(
                            resources, connection, context.clock().instant()),
                    connection.isConnecting()));
        }
        return initialManifests
                .ensure(resources.cluster(), etcdId, connection.require())
                .map(readyState -> new ApiObstacle(readyState, readyState.state() != ReadyState.State.STALLED));
    }

    /** A refusal elsewhere must not keep a Machine from joining or leaving the endpoint. */
    private static Optional<ReadyState> refusing(Supplier<Optional<ReadyState>> work) {
        try {
            return work.get();
        } catch (InvalidInputException e) {
            return Optional.of(ReadyState.invalid(e.problems()));
        } catch (KubernetesClientException e) {
            return Optional.of(ApiErrors.refusalOrThrow(e));
        }
    }
}
