package dev.slipway.cli.doctor;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Cluster;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.kube.client.Clients;
import dev.slipway.kube.client.ServerClock;
import dev.slipway.route.Route;
import dev.slipway.target.Discovery;
import dev.slipway.target.DiscoveryOverrides;
import dev.slipway.target.client.ApiConnector;
import dev.slipway.target.client.ApiDiscovery;
import dev.slipway.target.connection.ConnectionFailures;
import dev.slipway.target.connection.ConnectionSettings;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the management cluster, the operator in it, and each existing cluster that the machines join. */
record ClusterChecks(Sources sources, KubernetesClient client, Key serviceAccount, Report report) {
    static final String MANAGEMENT = "management cluster";
    private static final String LEASE_PREFIX = "slipway-";
    private static final Duration LEASE_STALE_AFTER = Duration.ofMinutes(2);
    private static final KubernetesVersion OLDEST = KubernetesVersion.parse("1.30.0");

    static boolean answers(KubernetesClient client, Report report) {
        try {
            String version = client.getKubernetesVersion().getGitVersion();
            report.add(
                    MANAGEMENT,
                    KubernetesVersion.parse(version).compareTo(OLDEST) >= 0
                            ? Check.passed("version", "Kubernetes " + version)
                            : Check.failed(
                                    "version",
                                    "Kubernetes " + version + " is too old",
                                    "upgrade it to " + OLDEST + " or later"));
            return true;
        } catch (KubernetesClientException e) {
            report.add(
                    MANAGEMENT,
                    Check.failed(
                            "connection",
                            ConnectionFailures.describe(e),
                            "set KUBECONFIG or --context, or add --cloud-only"));
            return false;
        }
    }

    /** Returns the installations whose operator holds its Lease, or just the given one. */
    List<String> operators(@Nullable String given) {
        List<String> running = new ArrayList<>();
        report.attempt(MANAGEMENT, "operator", "give --installation", () -> {
            var leases = client.leases().inNamespace(serviceAccount.namespace());
            (given == null
                            ? leases.list().getItems().stream()
                            : Stream.ofNullable(
                                    leases.withName(LEASE_PREFIX + given).get()))
                    .filter(lease -> Names.of(lease).startsWith(LEASE_PREFIX) && isHeld(lease))
                    .forEach(lease -> running.add(Names.of(lease).substring(LEASE_PREFIX.length())));
            return List.of(
                    running.isEmpty()
                            ? Check.notChecked(
                                    "operator",
                                    "none holds a Lease in " + serviceAccount.namespace()
                                            + ", so it is not running, or runs without leader election",
                                    "install Slipway, or give --service-account")
                            : Check.passed("operator", "is running as the installation " + String.join(", ", running)));
        });
        return running;
    }

    /** Returns each cluster's URL as nodes are told it. The management cluster's is under the empty key. */
    Map<Optional<Key>, String> check(List<MachineGroup> groups) {
        groups.stream()
                .map(group -> group.nodeClass().namespace())
                .distinct()
                .forEach(namespace -> report.attempt(
                        MANAGEMENT,
                        "namespace",
                        "run this with an administrator's kubeconfig",
                        () -> namespace(namespace)));
        Map<Optional<Key>, String> servers = new HashMap<>();

        Discovery home = new ApiDiscovery(
                client, new DiscoveryOverrides(null, null, List.of(), null), null, InstantSource.system());
        boolean joinsHome =
                groups.stream().anyMatch(group -> group.role() == MachineSpec.Role.WORKER && group.cluster() == null);
        new TargetChecks(MANAGEMENT, client, home, access -> access.isAllowedTo(client, serviceAccount), report)
                .check(joinsHome)
                .ifPresent(url -> servers.put(Optional.empty(), url));
        Stream.concat(
                        sources.files().objects(Cluster.class).stream().map(Key::of),
                        groups.stream().flatMap(group -> group.clusterKey().stream()))
                .distinct()
                .forEach(
                        key -> report.attempt("Cluster/" + key.name(), "connection", null, () -> target(key, servers)));
        return servers;
    }

    private List<Check> namespace(String namespace) {
        List<Machine> trials;
        try {
            trials = client.resources(Machine.class)
                    .inNamespace(namespace)
                    .withLabel(TrialMachine.LABEL)
                    .list()
                    .getItems();
        } catch (KubernetesClientException e) {
            if (e.getCode() != 404) {
                throw e;
            }
            return List.of(
                    Check.failed("CRDs", "Slipway's CRDs are not installed", "kubectl apply --server-side -f crds/"));
        }
        boolean allowed = Stream.of(Access.to("create", Names.GROUP, "machines"), Access.to("create", "", "secrets"))
                .allMatch(access -> access.in(namespace).isAllowedTo(client, serviceAccount));
        List<Check> checks = new ArrayList<>(
                List.of(
                        allowed
                                ? Check.passed("namespace", "the operator may act in " + namespace)
                                : Check.failed(
                                        "namespace",
                                        "the ServiceAccount " + serviceAccount + " may not act in " + namespace,
                                        "add it to the chart's namespaces, or to --namespaces and the binding in deploy/rbac/10-watched-namespace.yaml")));
        trials.forEach(machine -> checks.add(Check.notChecked(
                "namespace",
                "Machine " + Key.of(machine)
                        + " is from another run of --launch, and costs money if that run has ended",
                TrialMachine.removal(Key.of(machine)))));
        return checks;
    }

    private List<Check> target(Key key, Map<Optional<Key>, String> servers) {
        Cluster cluster = sources.find(Cluster.class, key).orElse(null);
        if (cluster == null) {
            return List.of(Check.failed(
                    "connection", "there is no Cluster " + key, "add it to the files, or correct clusterName"));
        }
        if (cluster.getSpec().buildsControlPlane()) {
            return List.of();
        }
        String name = Report.nameOf(cluster);
        try {
            ConnectionSettings settings = settings(sources, cluster);
            try (KubernetesClient target = connect(settings, sources.route())) {
                report.add(
                        name,
                        Check.passed(
                                "connection",
                                "Kubernetes " + target.getKubernetesVersion().getGitVersion()));
                Discovery discovery = new ApiDiscovery(
                        target, settings.overrides(), settings.kubeconfig().server(), InstantSource.system());
                new TargetChecks(name, target, discovery, access -> access.isAllowedToCaller(target), report)
                        .check(true)
                        .ifPresent(url -> servers.put(Optional.of(key), url));
                return List.of();
            } catch (KubernetesClientException e) {
                return List.of(Check.failed(
                        "connection",
                        ConnectionFailures.describe(e),
                        "correct the kubeconfig in the Secret " + cluster.kubeconfigSecret()));
            }
        } catch (InvalidInputException e) {
            return Report.failures("connection", e);
        }
    }

    static ConnectionSettings settings(Sources sources, Cluster cluster) {
        Key secret = cluster.kubeconfigSecret();
        ConnectionSettings settings = ConnectionSettings.of(
                cluster,
                sources.configObjects()
                        .secret(secret)
                        .orElseThrow(() -> new InvalidInputException(
                                "spec.kubeconfigSecretName", "there is no Secret " + secret + "; create it")));
        sources.report()
                .hide(new CloudSecret(
                        secret,
                        Map.of("token", requireNonNullElse(settings.kubeconfig().token(), ""))));
        return settings;
    }

    static KubernetesClient connect(ConnectionSettings settings, Route route) {
        return Clients.create(
                ApiConnector.configOf(settings.kubeconfig()), new ServerClock(InstantSource.system()), route);
    }

    private static boolean isHeld(Lease lease) {
        ZonedDateTime renewed = lease.getSpec().getRenewTime();
        return renewed != null && renewed.toInstant().plus(LEASE_STALE_AFTER).isAfter(Instant.now());
    }
}
