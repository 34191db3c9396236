package dev.slipway.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.MachineSpec;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestBalancer;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.e2e.support.Yaml;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** samples/addons/ in a built cluster. It runs on the clouds whose load balancers no other Cluster test goes through. */
@Tag("long")
class AddonsIT extends EndToEnd {
    @ParameterizedTest
    @ValueSource(strings = {"gce", "azure"})
    void aPodFindsAServiceByNameAndReachesIt(String cloud) {
        TestBalancer balancer = TestBalancer.take(lab, cloud);
        String template = "replicas: 1, template: {spec: {nodeClassName: lab-" + cloud + "}}";
        String manifests = "[{configMapName: %s}, {configMapName: %s}]"
                .formatted(addon("kube-proxy", balancer), addon("coredns", balancer));
        TestCluster cluster = new TestCluster(lab, lab.name("cluster"), balancer)
                .create("{controlPlane: {" + template + "}, initialManifests: " + manifests + "}")
                .withWorkers("{" + template + "}")
                .awaitReady(List.of());
        lab.onFailure(() -> cluster.kubectl("get", "pods,events", "--all-namespaces"));
        Dev.run("load-addons", cluster.names(MachineSpec.Role.WORKER).get(0));

        cluster.kubectl(
                "run",
                "web",
                "--image=lab.local/busybox:1",
                "--port=80",
                "--expose",
                "--",
                "sh",
                "-c",
                "echo found >/tmp/index.html; httpd -f -h /tmp");
        cluster.kubectl("run", "client", "--image=lab.local/busybox:1", "--", "sleep", "3600");

        String address =
                cluster.client().services().withName("web").get().getSpec().getClusterIP();
        TestCluster.eventually(() -> assertThat(
                        cluster.kubectl("exec", "client", "--", "nslookup", "-type=a", "web.default.svc.cluster.local"))
                .contains("Address: " + address));
        TestCluster.eventually(() -> assertThat(cluster.kubectl("exec", "client", "--", "wget", "-qO-", address))
                .contains("found"));
    }

    /** Returns the name of a ConfigMap like the sample's, for this balancer. The lab's instances have no resolver to forward to. */
    private String addon(String sample, TestBalancer balancer) {
        ObjectNode configMap = Yaml.sample("addons/" + sample + ".yaml");
        configMap.withObject("/metadata").put("name", lab.name(sample));
        String key = sample + ".yaml";
        ObjectNode data = configMap.withObject("/data");
        data.put(
                key,
                data.path(key)
                        .asText()
                        .replace("10.77.0.11", balancer.host())
                        .replace("forward . /etc/resolv.conf", "forward . 10.77.0.1"));
        return lab.create(configMap).getMetadata().getName();
    }
}
