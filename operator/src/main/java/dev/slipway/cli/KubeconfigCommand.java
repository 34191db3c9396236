package dev.slipway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.api.Cluster;
import dev.slipway.api.Key;
import dev.slipway.api.ReadyState;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.PrintWriter;
import java.util.Base64;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "kubeconfig",
        description = "Prints a Cluster's kubeconfig, which holds an administrator's credentials.",
        sortOptions = false,
        footer = {"", "Example:", "  (umask 077; slipway kubeconfig prod > prod.conf)"})
final class KubeconfigCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Parameters(paramLabel = "CLUSTER", description = "The Cluster's name.")
    private String name;

    @Mixin
    private KubeconfigFlags flags = new KubeconfigFlags();

    @Mixin
    private JumpFlags jump = new JumpFlags();

    @Override
    public Integer call() {
        return flags.run(command, jump, (client, route) -> print(client));
    }

    private int print(KubernetesClient client) {
        Cluster cluster = KubeconfigFlags.get(client, Cluster.class, name);
        Key holder = cluster.kubeconfigSecret();
        Secret secret = client.secrets().withName(holder.name()).get();
        if (secret == null) {
            throw new CommandException("there is no Secret " + holder + whyMissing(cluster));
        }
        String value = secret.getData().getOrDefault(Cluster.KUBECONFIG_KEY, "");
        if (value.isEmpty()) {
            throw new CommandException("Secret " + holder + " has nothing under the key " + Cluster.KUBECONFIG_KEY
                    + "; put the kubeconfig there");
        }
        PrintWriter out = command.commandLine().getOut();
        out.print(new String(Base64.getDecoder().decode(value), UTF_8));
        if (out.checkError()) {
            throw new CommandException("the kubeconfig could not be written");
        }
        return 0;
    }

    private static String whyMissing(Cluster cluster) {
        if (!cluster.getSpec().buildsControlPlane()) {
            return "; create it, or correct spec.kubeconfigSecretName";
        }
        return " yet: "
                + ReadyState.of(cluster.getStatus().conditions())
                        .map(ReadyState::message)
                        .orElse("waiting for the operator");
    }
}
