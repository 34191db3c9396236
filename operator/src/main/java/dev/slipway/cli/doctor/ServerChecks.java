package dev.slipway.cli.doctor;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Condition;
import dev.slipway.api.Host;
import dev.slipway.api.HostSpec;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cli.Providers;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.cloud.hosts.ClaimRecord;
import dev.slipway.cloud.hosts.HostChecks;
import dev.slipway.cloud.hosts.ServerCommands;
import dev.slipway.cloud.hosts.ServerReport;
import dev.slipway.cloud.hosts.Shell;
import dev.slipway.cloud.hosts.ShellException;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Logs in to each Host that a NodeClass selects, and changes nothing there. */
record ServerChecks(Sources sources, Report report, String installation) {
    private static final int AT_ONCE = 8;

    /** @param secret the class's credentials */
    void check(NodeClass nodeClass, CloudSecret secret, List<MachineGroup> users) {
        Function<HostSpec, Shell> shells = Providers.logins(sources.route()).with(secret);
        String namespace = Key.of(nodeClass).namespace();
        Map<String, Host> live = live(namespace);
        Map<String, Host> all = new TreeMap<>(live);
        sources.files().objects(Host.class).stream()
                .filter(host -> Key.of(host).namespace().equals(namespace))
                .forEach(host -> all.put(Names.of(host), host));
        List<Host> selected = all.values().stream()
                .filter(requireNonNull(nodeClass.getSpec().hosts())::selects)
                .toList();
        report.add(Report.nameOf(nodeClass), enough(selected.size(), users));
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        try {
            List<CompletableFuture<List<Check>>> results = selected.stream()
                    .map(host -> CompletableFuture.supplyAsync(
                            () -> check(
                                    host, Optional.ofNullable(live.get(Names.of(host))), nodeClass.getSpec(), shells),
                            threads))
                    .toList();
            for (int index = 0; index < selected.size(); index++) {
                report.attempt(Report.nameOf(selected.get(index)), "login", null, results.get(index)::join);
            }
        } finally {
            threads.shutdown();
        }
    }

    private Map<String, Host> live(String namespace) {
        Map<String, Host> hosts = new TreeMap<>();
        KubernetesClient client = sources.client();
        if (client != null && client.supports(Host.class)) {
            client.resources(Host.class)
                    .inNamespace(namespace)
                    .list()
                    .getItems()
                    .forEach(host -> hosts.put(Names.of(host), host));
        }
        return hosts;
    }

    /** A rollout needs no spare Host, so the surge is not counted. */
    private static Check enough(int selected, List<MachineGroup> users) {
        int wanted = users.stream().mapToInt(MachineGroup::replicas).sum();
        String message = "the class selects " + selected + " Hosts, and the files ask for " + wanted + " machines";
        return selected >= Math.max(wanted, 1)
                ? Check.passed("hosts", message)
                : Check.failed("hosts", message, "add Hosts, or correct spec.hosts.selector");
    }

    private List<Check> check(Host host, Optional<Host> live, NodeClassSpec spec, Function<HostSpec, Shell> shells) {
        ServerReport server;
        try {
            server = new ServerCommands(shells.apply(host.getSpec())).inspect();
        } catch (ShellException e) {
            boolean operatorLogsIn = live.filter(found -> found.getSpec().equals(host.getSpec()))
                    .filter(found -> Condition.isTrue(found.getStatus().conditions(), Condition.READY))
                    .isPresent();
            return List.of(
                    e.isUnreachable() && operatorLogsIn
                            ? Check.notChecked("login", "it cannot be reached from here, but its status is Ready", null)
                            : failed("login", e.getMessage()));
        }
        var image = new ResolvedClass.Image(server.osName(), null, server.architecture(), List.of());
        String size = "%d CPUs, %dMi of memory, %s"
                .formatted(server.cpus(), server.memoryBytes() >> 20, server.architecture());
        return List.of(
                Check.passed(
                        "login",
                        "the host key matches, and " + host.getSpec().ssh().userOrDefault() + " has root"),
                ImageCheck.of(spec, image, server.osId()),
                server.claim() == null
                        ? HostChecks.refusal(host.getSpec(), server)
                                .map(refusal -> failed("server", refusal.message()))
                                .orElse(Check.passed("server", "it is free, with " + size))
                        : claimed(ClaimRecord.from(server.claim(), host, "")));
    }

    private Check claimed(ClaimRecord claim) {
        String message = "Machine " + claim.identity().machine() + " of the installation "
                + claim.identity().installation() + " has claimed it";
        return claim.identity().installation().equals(installation)
                ? Check.passed("server", message)
                : Check.failed("server", message, "delete that Machine, or use another server");
    }

    /** These messages give the cause, a semicolon and the cure. */
    private static Check failed(String check, String message) {
        int cure = message.lastIndexOf("; ");
        return cure < 0
                ? Check.failed(check, message, "correct the Host or its server")
                : Check.failed(check, message.substring(0, cure), message.substring(cure + 2));
    }
}
