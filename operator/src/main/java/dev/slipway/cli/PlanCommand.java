package dev.slipway.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.manifest.Manifest;
import dev.slipway.cli.offline.Inputs;
import dev.slipway.cli.plan.Change;
import dev.slipway.cli.plan.Comparison;
import dev.slipway.cli.plan.Landscape;
import dev.slipway.cli.plan.Overlay;
import dev.slipway.cli.plan.PlanText;
import dev.slipway.kube.ApiConfigObjects;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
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
final class PlanCommand implements Callable<Integer> {
    enum Form {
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
    private Inputs inputs = new Inputs();

    @Option(
            names = "--prune",
            description =
                    "Take it that Slipway's objects in the files' namespaces are deleted unless the files have them.")
    private boolean prune;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "text|markdown|json",
            description = "The form (default: text).")
    private Form form = Form.TEXT;

    @Option(
            names = "--fail-on",
            paramLabel = "change|disruption",
            description = "Exit with 3 if any machine would change, or if any would be replaced or removed.")
    private @Nullable Threshold failOn;

    @Mixin
    private ClusterFlags cluster = new ClusterFlags();

    @Override
    public Integer call() {
        Optional<List<Manifest>> manifests = inputs.valid(command.commandLine().getErr());
        return manifests.isEmpty() ? 1 : cluster.run(command, client -> print(plan(manifests.get(), client)));
    }

    private List<Change> plan(List<Manifest> manifests, KubernetesClient client) {
        List<ObjectNode> objects =
                manifests.stream().map(manifest -> manifest.json().deepCopy()).toList();

        for (ObjectNode object : objects) {
            ObjectNode metadata = object.withObjectProperty("metadata");
            if (metadata.path("namespace").asText().isEmpty()) {
                metadata.put("namespace", client.getNamespace());
            }
        }
        Overlay overlay = new Overlay(objects);
        Set<String> namespaces = overlay.namespaces();
        Landscape live = new Landscape(
                list(client, NodeClass.class, namespaces),
                list(client, MachineSet.class, namespaces),
                list(client, Machine.class, namespaces),
                list(client, EtcdCluster.class, namespaces),
                list(client, EtcdMember.class, namespaces),
                list(client, Cluster.class, namespaces));

        KubernetesVersion server =
                KubernetesVersion.parse(client.getKubernetesVersion().getGitVersion());
        return new Comparison(
                        live,
                        overlay,
                        new ApiConfigObjects(client),
                        client.nodes().list().getItems(),
                        server,
                        InstantSource.system())
                .changes(prune);
    }

    private int print(List<Change> changes) {
        command.commandLine()
                .getOut()
                .println(
                        switch (form) {
                            case TEXT -> PlanText.plain(changes);
                            case MARKDOWN -> PlanText.markdown(changes);
                            case JSON -> Json.tree(changes).toPrettyString();
                        });
        return failOn != null
                        && changes.stream()
                                .anyMatch(failOn == Threshold.CHANGE ? Change::changesMachines : Change::disrupts)
                ? 3
                : 0;
    }

    private static <T extends HasMetadata> List<T> list(
            KubernetesClient client, Class<T> type, Set<String> namespaces) {
        return namespaces.stream()
                .flatMap(namespace -> client.resources(type).inNamespace(namespace).list().getItems().stream())
                .toList();
    }
}
