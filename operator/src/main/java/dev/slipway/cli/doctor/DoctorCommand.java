package dev.slipway.cli.doctor;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.JumpFlags;
import dev.slipway.cli.KubeconfigFlags;
import dev.slipway.cli.Providers;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.offline.FileFlags;
import dev.slipway.cli.plan.ManifestOverlay;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.cloud.doctor.Peer;
import dev.slipway.kube.client.ApiConfigObjects;
import dev.slipway.route.Route;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "doctor",
        description =
                "Checks manifests against the real cloud account and clusters, and says what to fix. It changes nothing.",
        sortOptions = false,
        footer = {
            "",
            "Exits with 1 if a check fails, else 0.",
            "",
            "Examples:",
            "  slipway doctor -R -f clusters/prod",
            "  slipway doctor -f nodeclass.yaml --launch"
        })
public final class DoctorCommand implements Callable<Integer> {
    enum Format {
        TEXT,
        JSON
    }

    @Spec
    private CommandSpec command;

    @Mixin
    private FileFlags files = new FileFlags();

    @Option(
            names = "--launch",
            description = "Also have the operator launch one worker, run a pod on it, and remove both.")
    private boolean launch;

    @Option(
            names = "--cloud-only",
            description = "Use no cluster. The files must then hold the Secrets that they name.")
    private boolean cloudOnly;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "text|json",
            description = "The form (default: text).")
    private Format format = Format.TEXT;

    @Option(
            names = "--installation",
            paramLabel = "NAME",
            description = "The operator's --installation (default: from its Lease).")
    private @Nullable String installation;

    @Option(
            names = "--operator-address",
            split = ",",
            paramLabel = "ADDRESS|CIDR",
            description = "Where the operator's connections to etcd and control-plane machines come from.")
    private List<String> operatorAddresses = new ArrayList<>();

    @Option(
            names = "--service-account",
            paramLabel = "NAMESPACE/NAME",
            description = "The operator's ServiceAccount (default: ${DEFAULT-VALUE}).")
    private String serviceAccount = "slipway-system/slipway";

    @Mixin
    private KubeconfigFlags cluster = new KubeconfigFlags();

    @Mixin
    private JumpFlags jump = new JumpFlags();

    @Mixin
    private Providers.Endpoints endpoints = new Providers.Endpoints();

    private final CountDownLatch interrupted = new CountDownLatch(1);
    private final CountDownLatch printed = new CountDownLatch(1);

    @Override
    public Integer call() {
        require(!(launch && cloudOnly), "--launch needs the operator, so it cannot go with --cloud-only");
        require(serviceAccount.matches("[-a-z0-9]+/[-a-z0-9.]+"), "--service-account must be NAMESPACE/NAME");
        require(
                installation == null || installation.matches("[-a-z0-9]{1,63}"),
                "--installation must be lower-case letters, digits and dashes");
        Peer operator = operator();
        Optional<List<Manifest>> manifests = files.valid(command.commandLine().getErr());
        if (manifests.isEmpty()) {
            return 1;
        }
        try {
            return cloudOnly
                    ? jump.run(
                            command,
                            route -> run(
                                    ManifestOverlay.of(manifests.get(), cluster.namespaceOrDefault()),
                                    null,
                                    route,
                                    operator))
                    : cluster.run(
                            command,
                            jump,
                            (client, route) -> run(
                                    ManifestOverlay.of(manifests.get(), client.getNamespace()),
                                    client,
                                    route,
                                    operator));
        } finally {
            printed.countDown();
        }
    }

    private int run(ManifestOverlay manifests, @Nullable KubernetesClient given, Route route, Peer operator) {
        PrintWriter out = command.commandLine().getOut();
        Report report = new Report(format == Format.TEXT ? out::println : line -> {});
        List<MachineGroup> groups = MachineGroup.in(manifests);
        if (groups.isEmpty()
                && manifests.objects(Cluster.class).isEmpty()
                && manifests.objects(EtcdCluster.class).isEmpty()) {
            report.add(
                    "files",
                    Check.failed(
                            "objects",
                            "the files have nothing to check",
                            "name a file with a NodeClass, MachineSet or Cluster"));
        }
        KubernetesClient client = given != null && ClusterChecks.answers(given, report) ? given : null;
        Sources sources = new Sources(manifests, client, route, report);
        List<String> running = List.of();
        Map<Optional<Key>, String> servers = Map.of();
        if (client != null) {
            String[] account = serviceAccount.split("/", 2);
            ClusterChecks clusters = new ClusterChecks(sources, client, new Key(account[0], account[1]), report);
            running = clusters.operators(installation);
            servers = clusters.check(groups);
        }
        String name = installation != null || running.size() != 1 ? installation : running.get(0);
        if (name != null) {
            DoctorChecks.clouds(sources, endpoints, name, operator, servers);
        } else {
            // A guess would fail the policies that are limited to the real name, and the fixes would then break them.
            report.add(
                    "operator",
                    Check.failed(
                            "installation",
                            "its name is not known, and the cloud cannot be checked without it",
                            "give --installation"));
        }
        new BucketChecks(sources, report).check();
        if (launch && client != null) {
            launch(sources, client, groups);
        }
        out.println(format == Format.TEXT ? "\n" + report.summary() : report.json());
        return report.hasFailed() ? 1 : 0;
    }

    private void launch(Sources sources, KubernetesClient client, List<MachineGroup> groups) {
        // A Cluster that is not built yet has no API server to join.
        Optional<MachineGroup> workers = groups.stream()
                .filter(group -> group.role() == MachineSpec.Role.WORKER
                        && sources.find(NodeClass.class, group.nodeClass()).isPresent())
                .filter(group -> group.clusterKey()
                                .flatMap(key -> new ApiConfigObjects(client).get(Cluster.class, key))
                                .isPresent()
                        || group.cluster() == null)
                .findFirst();
        if (workers.isEmpty()) {
            sources.report()
                    .add(
                            "files",
                            Check.failed(
                                    "launch",
                                    "the files have no worker for a cluster that exists",
                                    "name only the NodeClass's file, to try it in the management cluster"));
            return;
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            interrupted.countDown();
            Uninterruptibles.awaitUninterruptibly(printed);
        }));
        new TrialMachine(
                        sources,
                        client,
                        sources.report(),
                        interrupted,
                        command.commandLine().getErr())
                .run(workers.get());
    }

    private Peer operator() {
        try {
            return operatorAddresses.isEmpty() ? Peer.UNKNOWN : Peer.of(operatorAddresses);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(
                    command.commandLine(), "--operator-address must be addresses or ranges, such as 10.0.0.0/24", e);
        }
    }

    private void require(boolean holds, String advice) {
        if (!holds) {
            throw new ParameterException(command.commandLine(), advice);
        }
    }
}
