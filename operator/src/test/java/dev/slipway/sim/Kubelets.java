package dev.slipway.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.node.join.CsrPolicy;
import dev.slipway.target.BootstrapToken;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Joins each running instance with the token in its user data. */
public final class Kubelets {
    /** Requests by subject. The same few names come up in every schedule. */
    private static final Map<String, String> SIGNED = new ConcurrentHashMap<>();

    public Duration bootTime = Duration.ofSeconds(3);
    public Predicate<MemoryCloud.Vm> boots = vm -> true;

    /** Whether an instance that was rebooted reports its new boot ID yet. */
    public Predicate<MemoryCloud.Vm> comesBack = vm -> true;

    /** Gets the name of each Node as it registers. */
    public Consumer<String> registered = name -> {};

    private final MemoryCloud cloud;
    private final MemoryCluster home;
    private final RemoteClusters remotes;
    private final HandoffClients handoffClients;
    private final InstantSource clock;
    private final Map<String, String> requestOf = new HashMap<>();
    private final Map<String, String> nameOf = new HashMap<>();
    private final Map<String, Integer> bootsReported = new HashMap<>();
    private final Set<String> joined = new HashSet<>();

    Kubelets(
            MemoryCloud cloud,
            MemoryCluster home,
            RemoteClusters remotes,
            HandoffClients handoffClients,
            InstantSource clock) {
        this.handoffClients = handoffClients;
        this.cloud = cloud;
        this.home = home;
        this.remotes = remotes;
        this.clock = clock;
    }

    public void report(String nodeName, String ready) {
        report(home, nodeName, ready);
    }

    public void report(MemoryCluster cluster, String nodeName, String ready) {
        cluster.nodes.edit(
                nodeName,
                "status: {conditions: [{type: Ready, status: '%s', message: says %s, lastTransitionTime: '%s'}]}"
                        .formatted(ready, ready, clock.instant()));
    }

    void step() {
        for (MemoryCloud.Vm vm : cloud.running()) {
            if (bootsReported.getOrDefault(vm.id, 0) < vm.reboots && comesBack.test(vm)) {
                bootsReported.put(vm.id, vm.reboots);
                Stream.concat(Stream.of(home), remotes.all())
                        .filter(cluster -> cluster.nodes.find(vm.machine()).isPresent())
                        .forEach(cluster -> cluster.nodes.edit(
                                vm.machine(),
                                "status: {nodeInfo: {bootID: boot-%d, kubeletVersion: ''}}".formatted(vm.reboots)));
            }
            if (!joined.contains(vm.id)
                    && !vm.view().isIncomplete()
                    && boots.test(vm)
                    && !clock.instant().isBefore(vm.launchedAt.plus(bootTime))) {
                Stream.concat(Stream.of(home), remotes.reachable()).forEach(cluster -> join(cluster, vm));
            }
        }
    }

    private void join(MemoryCluster cluster, MemoryCloud.Vm vm) {
        String tokenId = BootstrapToken.idFor(vm.request.identity().launchId());
        MemoryCluster.Token token = cluster.tokens.get(tokenId);
        if (token == null || token.expiry().isBefore(clock.instant())) {
            return;
        }
        if (!requestOf.containsKey(vm.id)) {
            String files = HandoffClients.userData(vm) + handoffClients.received(vm);
            if (files.contains("HANDOFF_TOKEN=") && handoffClients.received(vm).isEmpty()) {
                return;
            }
            assertThat(files).contains(token.bearer());
            boolean unnamed = cloud.capabilities.cloudNodeNames() && !files.contains("NODE_NAME=" + vm.machine());
            String name = unnamed ? vm.id : vm.machine();
            nameOf.put(vm.id, name);
            var request = CertificateRequests.client(
                    tokenId,
                    SIGNED.computeIfAbsent(
                            CertificateRequests.subject(name),
                            subject -> CertificateRequests.pem(CertificateRequests.KEY, subject)));
            request.getMetadata().setName("csr-" + vm.id);
            cluster.requests.create(request);
            requestOf.put(vm.id, request.getMetadata().getName());
        } else if (CsrPolicy.isApproved(cluster.requests.get(requestOf.get(vm.id)))) {
            joined.add(vm.id);
            String name = nameOf.get(vm.id);
            cluster.nodes.create(
                    Yaml.read(Node.class, """
                    metadata: {name: %s, labels: {kubernetes.io/os: linux}, annotations: {kubelet: here}}
                    spec: {providerID: '%s', taints: [{key: slipway.dev/unlinked, effect: NoSchedule}]}
                    """.formatted(name, vm.view().providerId())));
            report(cluster, name, "True");
            registered.accept(name);
        }
    }
}
