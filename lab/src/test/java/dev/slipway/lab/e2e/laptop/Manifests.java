package dev.slipway.lab.e2e.laptop;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.e2e.hosts.TestServer;
import dev.slipway.lab.e2e.incus.TestIncus;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.TestBalancer;
import dev.slipway.lab.e2e.support.TestEndpoint;
import dev.slipway.lab.e2e.support.TestVirtualIp;
import dev.slipway.lab.e2e.support.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** samples/self-managed/ for one test, on any provider. It begins with one control-plane machine and no pool. */
public final class Manifests {
    private final String name;
    private final TestEndpoint endpoint;
    private final Instances instances;
    private final List<ObjectNode> classes;
    private final ObjectNode cluster = sample("cluster");
    private final ObjectNode pool = sample("workers");
    private final ObjectNode environment = sample("slipway-env");
    private final List<ObjectNode> others = new ArrayList<>();

    /** @param classes the first is the control plane's, and the last the workers' */
    private Manifests(Lab lab, TestEndpoint endpoint, Function<String, Instances> instances, List<ObjectNode> classes) {
        name = lab.name("home");
        this.endpoint = endpoint;
        this.instances = instances.apply(name);
        this.classes = classes;
        cluster.withObject("/metadata").put("name", name);
        cluster.withObject("/spec/controlPlane").set("endpoint", Yaml.parse(endpoint.endpoint()));
        cluster.withObject("/spec/controlPlane/template/spec")
                .set("nodeClassName", classes.get(0).at("/metadata/name"));
        pool.withObject("/metadata").put("name", name + "-workers");
        pool.withObject("/spec/template/spec")
                .put("clusterName", name)
                .set("nodeClassName", classes.get(classes.size() - 1).at("/metadata/name"));
        classes.get(0)
                .withObject("/spec/containerd")
                .set("registries", sample("control-plane-class").at("/spec/containerd/registries"));
        controlPlane(1).workers(0);
    }

    public static Manifests aws(Lab lab) {
        lab.assumeRealInstances();
        var manifests = onCloud(lab, "aws", List.of(sample("control-plane-class"), sample("workers-class")));
        lab.afterwards(() -> lab.cloud().tagBalancer(manifests.endpoint.host(), ""));
        lab.cloud().tagBalancer(manifests.endpoint.host(), manifests.name);
        return manifests;
    }

    /** The credentials are in a Secret. Make the laptop first, which makes the key. */
    public static Manifests gce(Lab lab) {
        return withCredentials(lab, "gce", Map.of("credentials.json", RunningLab.pki("gce.json")));
    }

    /** The credentials are in a Secret. */
    public static Manifests azure(Lab lab) {
        Function<String, String> fetch =
                path -> Dev.program(List.of("curl", "-qfsS", "--noproxy", "*", lab.cloudUrl() + "/lab/azure/" + path));
        String url = fetch.apply("url");
        return withCredentials(
                lab,
                "azure",
                Map.of(
                        "AZURE_TENANT_ID",
                        "lab",
                        "AZURE_CLIENT_ID",
                        "lab",
                        "AZURE_CLIENT_SECRET",
                        "lab",
                        "AZURE_AUTHORITY_HOST",
                        url,
                        "AZURE_RESOURCE_MANAGER_ENDPOINT",
                        url,
                        "ca.crt",
                        fetch.apply("ca.crt")));
    }

    private static Manifests withCredentials(Lab lab, String cloud, Map<String, String> credentials) {
        lab.assumeRealInstances();
        return onCloud(lab, cloud, List.of(Yaml.sample("quickstart/nodeclass-" + cloud + ".yaml")))
                .nodeClass("credentials: {secretName: %s}".formatted(cloud))
                .addSecret(cloud, "Opaque", credentials)
                .withAccessKey();
    }

    private static Manifests onCloud(Lab lab, String cloud, List<ObjectNode> classes) {
        return new Manifests(lab, TestBalancer.take(lab, cloud), name -> new Instances.OnCloud(lab, name), classes);
    }

    /** With a virtual IP. Each server is a Host of its own name. */
    public static Manifests hosts(Lab lab, List<TestServer> servers) {
        var manifests = new Manifests(
                lab,
                TestVirtualIp.take(lab),
                name -> new Instances.OnHosts(servers),
                List.of(read("lab/host/hosts-class.yaml")));
        String key = RunningLab.read(RunningLab.ROOT.resolve(".lab/hosts/id_ed25519"));
        manifests.addSecret("lab-ssh", "kubernetes.io/ssh-auth", Map.of("ssh-privatekey", key));
        servers.forEach(
                server -> manifests.add("""
                apiVersion: slipway.dev/v1alpha1
                kind: Host
                metadata: {name: %s, labels: {site: lab}}
                spec: {address: %s, ssh: {user: admin, hostKey: "%s"}}
                """.formatted(server.name(), server.address(), server.hostKey("ed25519"))));
        return manifests.withAccessKey();
    }

    /** With a virtual IP. */
    public static Manifests incus(Lab lab) {
        lab.assumeRealInstances();
        TestIncus.addTo(lab);
        var manifests = new Manifests(
                lab,
                TestVirtualIp.takeOnIncus(lab),
                Instances.OnIncus::new,
                List.of(read("lab/host/incus-nodeclass.yaml")));
        manifests.others.add(read(".lab/incus/secret.yaml"));
        return manifests.withAccessKey();
    }

    /** Outside AWS there is no instance profile to open a bucket with. */
    private Manifests withAccessKey() {
        environment.withObject("/stringData").put("AWS_ACCESS_KEY_ID", "lab").put("AWS_SECRET_ACCESS_KEY", "lab");
        return this;
    }

    /** Of the Cluster, and so of its installation. */
    public String name() {
        return name;
    }

    public TestEndpoint endpoint() {
        return endpoint;
    }

    Instances instances() {
        return instances;
    }

    public Manifests controlPlane(int replicas) {
        return cluster("controlPlane: {replicas: %d}".formatted(replicas));
    }

    /** With none there is no pool. */
    public Manifests workers(int replicas) {
        pool.withObject("/spec").put("replicas", replicas);
        return this;
    }

    public Manifests version(String kubernetesVersion) {
        return cluster("kubernetesVersion: " + kubernetesVersion);
    }

    /** Takes away the lab's stand-in for a network add-on, so that no Node becomes Ready. */
    public Manifests withoutCni() {
        classes.forEach(each -> each.withObject("/spec/containerd/config/plugins/io.containerd.grpc.v1.cri")
                .remove("cni"));
        return this;
    }

    /** @param changes to the Cluster's spec */
    public Manifests cluster(String changes) {
        Yaml.overlay(cluster.withObject("/spec"), Yaml.parse(changes));
        return this;
    }

    /** @param changes to the MachineSet's spec */
    public Manifests pool(String changes) {
        Yaml.overlay(pool.withObject("/spec"), Yaml.parse(changes));
        return this;
    }

    /** @param changes to the spec of every class */
    public Manifests nodeClass(String changes) {
        classes.forEach(each -> Yaml.overlay(each.withObject("/spec"), Yaml.parse(changes)));
        return this;
    }

    /** Adds one object. */
    public Manifests add(String yaml) {
        others.add(Yaml.parse(yaml));
        return this;
    }

    public Manifests addSecret(String name, String type, Map<String, String> data) {
        ObjectNode secret = Yaml.parse("{apiVersion: v1, kind: Secret}").put("type", type);
        secret.withObject("/metadata").put("name", name);
        data.forEach(secret.withObject("/stringData")::put);
        others.add(secret);
        return this;
    }

    /** All the objects, as the documents of one file. */
    public String text() {
        List<ObjectNode> pools = pool.at("/spec/replicas").asInt() == 0 ? List.of() : List.of(pool);
        return Stream.of(classes, List.of(cluster, environment), pools, others)
                .flatMap(List::stream)
                .map(ObjectNode::toString)
                .collect(Collectors.joining("\n---\n", "---\n", "\n"));
    }

    private static ObjectNode sample(String name) {
        return Yaml.sample("self-managed/" + name + ".yaml");
    }

    private static ObjectNode read(String path) {
        return Yaml.parse(RunningLab.read(RunningLab.ROOT.resolve(path)));
    }
}
