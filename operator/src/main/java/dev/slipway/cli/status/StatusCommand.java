package dev.slipway.cli.status;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Host;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.JumpFlags;
import dev.slipway.cli.KubeconfigFlags;
import dev.slipway.kube.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "status",
        description =
                "Shows classes, hosts, clusters, sets, etcd clusters and their machines as a tree, with whatever each waits for.",
        sortOptions = false,
        footer = {"", "Examples:", "  slipway status -A", "  slipway status -n machines --watch"})
public final class StatusCommand implements Callable<Integer> {
    private static final List<Class<? extends CustomResource<?, ?>>> KINDS = List.of(
            NodeClass.class,
            Host.class,
            Cluster.class,
            MachineSet.class,
            Machine.class,
            EtcdCluster.class,
            EtcdMember.class,
            EtcdRestore.class);
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    enum StatusFormat {
        TREE,
        JSON
    }

    @Spec
    private CommandSpec command;

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Show every namespace.")
    private boolean allNamespaces;

    @Option(
            names = {"-w", "--watch"},
            description = "Show it again whenever it changes.")
    private boolean watch;

    @Option(names = "--all", description = "List every machine of a large pool, not only those that are not ready.")
    private boolean all;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "tree|json",
            description = "The form (default: tree).")
    private StatusFormat format = StatusFormat.TREE;

    @Mixin
    private KubeconfigFlags cluster = new KubeconfigFlags();

    @Mixin
    private JumpFlags jump = new JumpFlags();

    @Override
    public Integer call() {
        return cluster.run(command, jump, (client, route) -> {
            // A watch lists first too, because an informer would silently retry a refused request.
            String shown = draw(KINDS.stream()
                    .<CustomResource<?, ?>>flatMap(kind -> scope(client, kind).list().getItems().stream())
                    .toList());
            show(shown);
            if (watch) {
                follow(client, shown);
            }
            return 0;
        });
    }

    private void follow(KubernetesClient client, String first) {
        List<SharedIndexInformer<? extends CustomResource<?, ?>>> caches = new ArrayList<>();
        KINDS.forEach(kind -> caches.add(scope(client, kind).inform()));
        String shown = first;
        try {
            // The error that ends the loop is a closed pipe, as after `| head`.
            while (!command.commandLine().getOut().checkError()) {
                Thread.sleep(1000);
                String now = draw(caches.stream()
                        .<CustomResource<?, ?>>flatMap(cache -> cache.getStore().list().stream())
                        .toList());
                if (!now.equals(shown)) {
                    shown = now;
                    show(shown);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private String draw(List<CustomResource<?, ?>> objects) {
        List<StatusTree> roots = StatusTree.build(objects);
        if (format == StatusFormat.JSON) {
            return watch ? Json.write(roots) : Json.tree(roots).toPrettyString();
        }
        return roots.isEmpty()
                ? "No Slipway objects" + (allNamespaces ? "." : " in this namespace; try --all-namespaces.")
                : TreeText.of(roots, allNamespaces, all);
    }

    // Java 17 has no Console.isTerminal. At worst, an escape code goes into a pipe.
    @SuppressWarnings("SystemConsoleNull")
    private void show(String text) {
        boolean redraws = watch && format == StatusFormat.TREE;
        command.commandLine()
                .getOut()
                .println(!redraws ? text : System.console() == null ? text + "\n" : CLEAR_SCREEN + text);
    }

    private <T extends HasMetadata> FilterWatchListDeletable<T, KubernetesResourceList<T>, Resource<T>> scope(
            KubernetesClient client, Class<T> kind) {
        return allNamespaces ? client.resources(kind).inAnyNamespace() : client.resources(kind);
    }
}
