package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Cluster;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.e2e.support.TestSet;
import dev.slipway.lab.e2e.support.Yaml;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster that {@code slipway create} makes. What is left of it after the test is taken away from outside. */
public final class SelfManagedCluster {
    private static final String NAMESPACE = "slipway-system";

    private final Lab lab;
    private final Laptop laptop;
    private final Manifests manifests;
    private String kubeconfigText;
    private KubernetesClient client;

    /** Writes the manifests to {@link #directory} on the laptop, and creates nothing yet. */
    public SelfManagedCluster(Lab lab, Laptop laptop, Manifests manifests) {
        this.lab = lab;
        this.laptop = laptop;
        this.manifests = manifests;
        laptop.write(directory() + "/manifests.yaml", manifests.text());
        lab.onFailure(this::operatorLogs);
        lab.onFailure(this::describe);
        lab.afterwards(manifests.instances()::remove);
    }

    /** It is also the installation's. */
    public String name() {
        return manifests.name();
    }

    public String directory() {
        return name();
    }

    /** The name of the file that {@code create} writes on the laptop. */
    public String kubeconfig() {
        return name() + ".kubeconfig";
    }

    public LaptopCommand startCreate(String... flags) {
        return laptop.start(join(flags, "create", "-f", directory(), "--kubeconfig-out", kubeconfig()));
    }

    /** Returns all that the command printed. */
    public String create(String... flags) {
        String output = startCreate(flags).awaitSuccess();
        client();
        return output;
    }

    /** Gives that laptop the kubeconfig, unless it has it. */
    public void copyKubeconfigTo(Laptop other) {
        other.write(kubeconfig(), kubeconfigText());
    }

    /** It asks for the name, which the caller must type. */
    public LaptopCommand startDestroy(Laptop from, String... flags) {
        copyKubeconfigTo(from);
        return from.start(join(flags, "destroy", name(), "--kubeconfig", kubeconfig()));
    }

    /** Lifts the deletion protection first. Returns all that the command printed. */
    public String destroy(Laptop from) {
        patch("spec: {deletionProtection: false}");
        String output = startDestroy(from).type(name()).awaitSuccess();
        assertNothingLeft();
        return output;
    }

    /** Through the endpoint, with the kubeconfig that {@code create} wrote. It outlives the laptop, and retries nothing. */
    public KubernetesClient client() {
        if (client == null) {
            client = manifests.endpoint().clientWith(kubeconfigText());
        }
        return client;
    }

    private String kubeconfigText() {
        if (kubeconfigText == null) {
            kubeconfigText = RunningLab.read(laptop.home().resolve(kubeconfig()));
        }
        return kubeconfigText;
    }

    public Cluster get() {
        return client().resources(Cluster.class).withName(name()).get();
    }

    /** Sends the Cluster a merge patch. */
    public void patch(String yaml) {
        patch(client().resources(Cluster.class).withName(name()), yaml);
    }

    public void patchWorkers(String yaml) {
        patch(client().resources(MachineSet.class).withName(name() + "-workers"), yaml);
    }

    private static void patch(Resource<?> object, String yaml) {
        TestCluster.eventually(() -> object.patch(
                PatchContext.of(PatchType.JSON_MERGE), Yaml.parse(yaml).toString()));
    }

    public List<Machine> machines() {
        return client().resources(Machine.class).list().getItems();
    }

    public List<String> names(MachineSpec.Role role) {
        return machines().stream()
                .filter(machine -> machine.getSpec().roleOrDefault() == role)
                .map(Names::of)
                .toList();
    }

    /** Those on a cloud that are not terminated. */
    public List<InstanceDetail> instances() {
        return new Instances.OnCloud(lab, name()).live();
    }

    /** Also those that are terminated. */
    public List<InstanceDetail> everLaunched() {
        return new Instances.OnCloud(lab, name()).everLaunched();
    }

    public SelfManagedCluster awaitReady() {
        return awaitReady(List.of());
    }

    /** Until every Machine is a Ready Node, none is one of those named, and each of the control plane runs the operator. */
    public SelfManagedCluster awaitReady(List<String> without) {
        TestCluster.eventually(() -> {
            Cluster cluster = get();
            assertThat(cluster.getStatus().observedGeneration())
                    .isEqualTo(cluster.getMetadata().getGeneration());
            assertThat(ReadyState.of(cluster.getStatus().conditions())
                            .orElseThrow()
                            .state())
                    .isEqualTo(ReadyState.State.READY);
            client().resources(MachineSet.class)
                    .list()
                    .getItems()
                    .forEach(pool -> TestSet.assertReason(pool, "MachinesReady"));
            List<Machine> machines = machines();
            assertThat(machines).map(Names::of).noneMatch(without::contains);
            List<Node> nodes = client().nodes().list().getItems();
            assertThat(nodes.stream().filter(Readiness::isNodeReady).map(Names::of))
                    .containsExactlyInAnyOrderElementsOf(
                            machines.stream().map(TestMachine::nodeNameOf).toList())
                    .hasSameSizeAs(nodes);
            List<String> plane = names(MachineSpec.Role.CONTROL_PLANE);
            assertThat(plane).hasSize(cluster.getSpec().controlPlaneOrThrow().replicasOrDefault());
            manifests.endpoint().assertMembers(plane);
            assertThat(operatorPods()).filteredOn(Readiness::isPodReady).hasSameSizeAs(plane);
        });
        return this;
    }

    public List<Pod> operatorPods() {
        return client().pods()
                .inNamespace(NAMESPACE)
                .withLabel("app.kubernetes.io/name", "slipway")
                .list()
                .getItems();
    }

    /** The Node whose operator holds the leader's Lease. */
    public String leaderNode() {
        return TestMachine.nodeNameOf(leaderMachine());
    }

    public Machine leaderMachine() {
        String holder = client().leases()
                .inNamespace(NAMESPACE)
                .withName("slipway-" + name())
                .require()
                .getSpec()
                .getHolderIdentity();
        // The identity begins with the host name, which is the Node's name or its first label.
        String host = holder.replaceFirst("[._].*", "");
        return machines().stream()
                .filter(machine -> TestMachine.nodeNameOf(machine)
                        .replaceFirst("\\..*", "")
                        .equals(host))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no Machine is the leader " + holder));
    }

    /** No instance, disk or balancer member, at once. */
    public void assertNothingLeft() {
        assertThat(manifests.instances().running()).as("instances").isEmpty();
        assertThat(manifests.instances().disks()).as("disks").isEmpty();
        manifests.endpoint().assertMembers(List.of());
    }

    private String describe() {
        return "Cluster " + name() + ": " + get().getStatus()
                + machines().stream()
                        .map(machine -> "\nMachine " + Names.of(machine) + ": "
                                + ReadyState.of(machine.getStatus().conditions())
                                        .orElse(null))
                        .collect(Collectors.joining());
    }

    /** From the machines' disks, so that it needs no API server. */
    public String operatorLogs() {
        try {
            return manifests.instances().running().stream()
                    .map(
                            instance -> "the operator on " + instance + ":\n"
                                    + Dev.run(
                                            "exec",
                                            instance,
                                            "sh",
                                            "-c",
                                            "cat /var/log/pods/slipway-system_*/*/*.log 2>/dev/null | cut -d ' ' -f 4- | tail -n 40"))
                    .collect(Collectors.joining("\n"));
        } catch (AssertionError e) {
            return "the operator's logs could not be read: " + e.getMessage();
        }
    }

    private static String[] join(String[] flags, String... command) {
        return Stream.concat(Stream.of(command), Stream.of(flags)).toArray(String[]::new);
    }
}
