package dev.slipway.cli.plan;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Host;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.JumpFlags;
import dev.slipway.cli.KubeconfigFlags;
import dev.slipway.cli.Providers;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.offline.FileFlags;
import dev.slipway.cloud.CloudProvider;
import dev.slipway.kube.Json;
import dev.slipway.kube.client.ApiConfigObjects;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "plan",
        description =
                "Says which machines applying some manifests would replace, change in place, add or remove. It writes nothing.",
        sortOptions = false,
        footer = {
            "",
            "Exits with 0, with 1 on an error, or with 3 if --fail-on is met.",
            "",
            "Examples:",
            "  slipway plan -R -f clusters/prod",
            "  slipway plan -R -f clusters/prod --prune -o markdown --fail-on disruption"
        })
public final class PlanCommand implements Callable<Integer> {
    enum PlanFormat {
        TEXT,
        MARKDOWN,
        JSON
    }

    enum Threshold {
        CHANGE,
        DISRUPTION
    }

    @Spec
    private CommandSpec command;

    @Mixin
    private FileFlags files = new FileFlags();

    @Option(
            names = "--prune",
            description =
                    "Take it that Slipway's objects in the files' namespaces are deleted unless the files have them.")
    private boolean prune;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "text|markdown|json",
            description = "The form (default: text).")
    private PlanFormat format = PlanFormat.TEXT;

    @Option(
            names = "--fail-on",
            paramLabel = "change|disruption",
            description = "Exit with 3 if any machine would change, or if any would be replaced or removed.")
    private @Nullable Threshold failOn;

    @Mixin
    private KubeconfigFlags cluster = new KubeconfigFlags();

    @Mixin
    private JumpFlags jump = new JumpFlags();

    @Override
    public Integer call() {
        Optional<List<Manifest>> manifests = files.valid(command.commandLine().getErr());
        return manifests.isEmpty()
                ? 1
                : cluster.run(command, jump, (client, route) -> print(plan(manifests.get(), client)));
    }

    private List<PlannedChange> plan(List<Manifest> manifests, KubernetesClient client) {
        ManifestOverlay overlay = ManifestOverlay.of(manifests, client.getNamespace());
        Set<String> namespaces = overlay.namespaces();
        SlipwayObjects live = new SlipwayObjects(
                list(client, NodeClass.class, namespaces),
                list(client, MachineSet.class, namespaces),
                list(client, Machine.class, namespaces),
                list(client, EtcdCluster.class, namespaces),
                list(client, EtcdMember.class, namespaces),
                list(client, Cluster.class, namespaces));

        KubernetesVersion server =
                KubernetesVersion.parse(client.getKubernetesVersion().getGitVersion());
        List<Node> nodes = client.nodes().list().getItems();
        boolean usesHosts = overlay.on(live).classes().stream()
                .anyMatch(nodeClass -> nodeClass.getSpec().hosts() != null);
        List<CloudProvider> providers =
                usesHosts ? Providers.withHosts(list(client, Host.class, namespaces)) : List.of();
        return new ChangeCalculator(
                        live, overlay, new ApiConfigObjects(client), nodes, server, providers, InstantSource.system())
                .changes(prune);
    }

    private int print(List<PlannedChange> changes) {
        String text = switch (format) {
            case TEXT -> PlanText.plain(changes);
            case MARKDOWN -> PlanText.markdown(changes);
            case JSON -> Json.tree(changes).toPrettyString();
        };
        command.commandLine().getOut().println(text);
        boolean fails = (failOn == Threshold.CHANGE && changes.stream().anyMatch(PlannedChange::changesMachines))
                || (failOn == Threshold.DISRUPTION && changes.stream().anyMatch(PlannedChange::disrupts));
        return fails ? 3 : 0;
    }

    private static <T extends HasMetadata> List<T> list(
            KubernetesClient client, Class<T> type, Set<String> namespaces) {
        return namespaces.stream()
                .flatMap(namespace -> client.resources(type).inNamespace(namespace).list().getItems().stream())
                .toList();
    }
}
