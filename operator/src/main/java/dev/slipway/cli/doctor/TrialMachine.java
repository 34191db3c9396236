package dev.slipway.cli.doctor;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.slipway.api.Cluster;
import dev.slipway.api.Condition;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.MachineStatus;
import dev.slipway.api.Names;
import dev.slipway.api.NodeClass;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.Json;
import dev.slipway.target.connection.ConnectionFailures;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/**
 * Has the operator launch one worker, runs a pod on it, and removes both. The operator does all that touches the cloud, so
 * once the Machine's deletion has been asked for, nothing depends on this process.
 *
 * @param interrupted counted down by Ctrl-C, which ends the trial but not the removal
 */
record TrialMachine(
        Sources sources, KubernetesClient client, Report report, CountDownLatch interrupted, PrintWriter progress) {

    static final String LABEL = "slipway.dev/doctor";

    private static final String TAINT = "slipway-doctor";
    private static final String PAUSE_IMAGE = "registry.k8s.io/pause:3.10";
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration NOTICED_WITHIN = Duration.ofMinutes(1);
    private static final Duration POD_WITHIN = Duration.ofMinutes(5);
    private static final Duration REMOVED_WITHIN = Duration.ofMinutes(15);

    static String removal(Key machine) {
        return "kubectl -n %s delete machine.slipway.dev,nodeclass.slipway.dev %s"
                .formatted(machine.namespace(), machine.name());
    }

    void run(MachineGroup group) {
        NodeClass source = sources.find(NodeClass.class, group.nodeClass()).orElseThrow();
        Key key = group.nodeClass()
                .sibling("doctor-" + UUID.randomUUID().toString().substring(0, 8));
        NodeClass nodeClass = named(new NodeClass(), key);
        nodeClass.setSpec(source.getSpec());
        Machine machine = named(new Machine(), key);
        machine.setSpec(specOf(group, key));
        progress.println("Launching Machine " + key + ". If this command is killed, run: " + removal(key));
        Deque<HasMetadata> sent = new ArrayDeque<>();
        try {
            create(nodeClass, sent);
            create(machine, sent);
            boot(group, machine)
                    .ifPresent(node -> report.attempt(
                            group.name(),
                            "pod",
                            "let the kubeconfig create and delete pods in the namespace default",
                            () -> pod(group, source, key, node)));
        } catch (KubernetesClientException e) {
            report.add(
                    group.name(),
                    Check.failed(
                            "launch",
                            ConnectionFailures.describe(e),
                            "use a kubeconfig that may create and delete Machines and NodeClasses in "
                                    + key.namespace()));
        } finally {
            if (!sent.isEmpty()) {
                report.add(group.name(), remove(key, sent));
            }
        }
    }

    /** Unless it is refused, a request that fails may still have made the object. */
    private void create(HasMetadata object, Deque<HasMetadata> sent) {
        sent.push(object);
        try {
            client.resource(object).create();
        } catch (KubernetesClientException e) {
            if (ApiErrors.isRefusal(e)) {
                sent.pop();
            }
            throw e;
        }
    }

    private static MachineSpec specOf(MachineGroup group, Key key) {
        return Json.edit(group.spec(), MachineSpec.class, spec -> {
            spec.put("nodeClassName", key.name()).remove(List.of("providerID", "role"));
            spec.putArray("taints").addObject().put("key", TAINT).put("effect", "NoSchedule");
            spec.putObject("deletion").put("drainTimeout", "1m");
        });
    }

    /** Returns the name of the Node, once it is Ready. */
    private Optional<String> boot(MachineGroup group, Machine machine) {
        Instant start = Instant.now();
        Instant deadline = start.plus(machine.getSpec().joinTimeoutOrDefault()).plus(NOTICED_WITHIN);
        String waiting = "";
        do {
            MachineStatus status = read(client, machine).map(Machine::getStatus).orElse(machine.getStatus());
            Condition ready =
                    Condition.find(status.conditions(), Condition.READY).orElse(null);
            if (ready != null && ready.statusIsTrue() && status.nodeRef() != null) {
                report.add(
                        group.name(),
                        Check.passed(
                                "launch",
                                "a machine of NodeClass " + group.nodeClass().name() + " was Ready after "
                                        + Duration.between(start, Instant.now()).toSeconds() + " s"));
                return Optional.of(status.nodeRef().name());
            }
            String now = ready == null ? waiting : ready.reason() + ": " + ready.message();
            if (!now.equals(waiting)) {
                waiting = now;
                progress.println("  " + report.clean(waiting));
            }
            if (ready != null && Condition.isTrue(status.conditions(), Condition.STALLED)) {
                report.add(
                        group.name(), Check.failed("launch", waiting, "look " + ready.reason() + " up in the manual"));
                return Optional.empty();
            }
            if (Instant.now().isAfter(waiting.isEmpty() ? start.plus(NOTICED_WITHIN) : deadline)) {
                report.add(
                        group.name(),
                        waiting.isEmpty()
                                ? Check.failed(
                                        "launch",
                                        "no operator has acted on the Machine",
                                        "start the operator with "
                                                + Key.of(machine).namespace() + " in --namespaces")
                                : Check.failed(
                                        "launch",
                                        "the Machine was not Ready in time. " + waiting,
                                        "mend what it waited for, or raise joinTimeout"));
                return Optional.empty();
            }
        } while (mayGoOn());
        report.add(group.name(), Check.notChecked("launch", "was interrupted", null));
        return Optional.empty();
    }

    private List<Check> pod(MachineGroup group, NodeClass nodeClass, Key key, String node) {
        String image =
                requireNonNullElse(nodeClass.getSpec().containerdOrDefault().sandboxImage(), PAUSE_IMAGE);
        Pod pod = named(podOn(node, image), new Key("default", key.name()));
        Optional<Cluster> cluster = group.clusterKey().flatMap(found -> sources.find(Cluster.class, found));
        if (cluster.isEmpty()) {
            return List.of(run(client, pod, image));
        }
        try (KubernetesClient target =
                ClusterChecks.connect(ClusterChecks.settings(sources, cluster.get()), sources.route())) {
            return List.of(run(target, pod, image));
        }
    }

    private Check run(KubernetesClient target, Pod pod, String image) {
        Instant deadline = Instant.now().plus(POD_WITHIN);
        try {
            target.resource(pod).create();
            do {
                PodStatus status = read(target, pod).map(Pod::getStatus).orElseGet(PodStatus::new);
                if ("Running".equals(status.getPhase()) && status.getPodIP() != null) {
                    return Check.passed("pod", image + " ran, with the address " + status.getPodIP());
                }
                if ("Failed".equals(status.getPhase()) || Instant.now().isAfter(deadline)) {
                    String why = status.getContainerStatuses().stream()
                            .flatMap(container ->
                                    Stream.ofNullable(container.getState().getWaiting()))
                            .map(state -> requireNonNullElse(state.getMessage(), state.getReason()))
                            .findFirst()
                            .orElse(requireNonNullElse(status.getMessage(), "the kubelet gives no reason"));
                    return Check.failed(
                            "pod",
                            image + " did not run: " + why,
                            "kubectl -n default get events --field-selector involvedObject.name=" + Names.of(pod));
                }
            } while (mayGoOn());
            return Check.notChecked("pod", "was interrupted", null);
        } finally {
            target.resource(pod).withGracePeriod(0).delete();
        }
    }

    /** It meets the restricted Pod Security Standard and a ResourceQuota, and skips the scheduler. */
    private static Pod podOn(String node, String image) {
        Map<String, Quantity> resources = Map.of("cpu", new Quantity("100m"), "memory", new Quantity("32Mi"));
        return new PodBuilder()
                .withNewSpec()
                .withNodeName(node)
                .withAutomountServiceAccountToken(false)
                .addNewToleration()
                .withOperator("Exists")
                .endToleration()
                .addNewContainer()
                .withName("pause")
                .withImage(image)
                .withNewResources()
                .withLimits(resources)
                .endResources()
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withRunAsUser(65535L)
                .withAllowPrivilegeEscalation(false)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .withNewSeccompProfile()
                .withType("RuntimeDefault")
                .endSeccompProfile()
                .endSecurityContext()
                .endContainer()
                .endSpec()
                .build();
    }

    /** The Machine goes only when the cloud has confirmed that its instance has. */
    private Check remove(Key key, Collection<HasMetadata> objects) {
        progress.println("Removing Machine " + key + ".");
        Instant deadline = Instant.now().plus(REMOVED_WITHIN);
        String why = "the operator has not finished";
        while (Instant.now().isBefore(deadline)) {
            try {
                if (objects.stream()
                                .mapToInt(object ->
                                        client.resource(object).delete().size())
                                .sum()
                        == 0) {
                    return Check.passed("removal", "Machine " + key + " and all that it had are gone");
                }
            } catch (KubernetesClientException e) {
                why = ConnectionFailures.describe(e);
                if (ApiErrors.isRefusal(e)) {
                    break;
                }
            }
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
        return Check.failed("removal", "Machine " + key + " may still have an instance: " + why, removal(key));
    }

    /** One lost reply must not end a trial of many minutes. */
    private static <T extends HasMetadata> Optional<T> read(KubernetesClient from, T object) {
        try {
            return Optional.ofNullable(from.resource(object).get());
        } catch (KubernetesClientException e) {
            if (ApiErrors.isRefusal(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private boolean mayGoOn() {
        return !Uninterruptibles.awaitUninterruptibly(interrupted, POLL);
    }

    private static <T extends HasMetadata> T named(T object, Key key) {
        object.setMetadata(new ObjectMetaBuilder()
                .withNamespace(key.namespace())
                .withName(key.name())
                .addToLabels(LABEL, "true")
                .build());
        return object;
    }
}
