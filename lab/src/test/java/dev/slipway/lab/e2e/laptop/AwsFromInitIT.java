package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestBalancer;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.e2e.support.Yaml;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The last two steps of docs/getting-started/aws.md, on real instances. AwsPageIT has the steps before them. */
@Tag("long")
class AwsFromInitIT extends EndToEnd {
    /** As in docs/reference/cli.md. */
    private static final String KUBECTL = """
            ssh -N -D 1080 jump >/dev/null 2>&1 &
            trap 'kill $!' EXIT
            until (: </dev/tcp/127.0.0.1/1080) 2>/dev/null; do sleep 0.1; done
            HTTPS_PROXY=socks5://127.0.0.1:1080 kubectl --kubeconfig prod/admin.kubeconfig\s""";

    @Test
    void theDirectoryBecomesAClusterThroughAJumpHost() {
        Laptop laptop = Laptop.behindJumpHost(lab);
        TestBalancer balancer = TestBalancer.take(lab);
        String name = lab.name("init");
        lab.afterwards(() -> lab.cloud().tagBalancer(balancer.host(), ""));
        lab.cloud().tagBalancer(balancer.host(), name);
        Instances instances = new Instances.OnCloud(lab, name);
        lab.afterwards(() -> TestCluster.eventually(() -> {
            instances.remove();
            assertThat(instances.running()).isEmpty();
        }));
        var page = new PageOnLaptop(laptop, "aws.md", name, Map.of("ubuntu@203.0.113.7", "jump"));

        page.follow(
                "AWS_REGION=eu-west-1 bucket=backups host=%s targets=%s"
                        .formatted(balancer.host(), balancer.spec().aws().targetGroupARN()),
                "3. Describe the cluster");
        page.adaptToTheLab(AwsFromInitIT::useTheLabsAccount);
        laptop.write(
                name + "/lab.yaml", Yaml.sample("self-managed/slipway-env.yaml").toString());
        page.edit("cluster.yaml", text -> text.replace("replicas: 3", "replicas: 1"));
        page.edit("workers.yaml", text -> text.replace("replicas: 2", "replicas: 1"));

        assertThat(page.follow("4. Create the cluster")).containsPattern("MachineSet/\\S+-workers +Ready +1/1 ready");
        assertThat(page.run(KUBECTL + "-n kube-system get daemonsets,deployments -o name"))
                .contains("daemonset.apps/flannel", "daemonset.apps/kube-proxy", "deployment.apps/coredns");
        TestCluster.eventually(
                () -> assertThat(page.run("slipway backup verify s3://backups/prod/ --identity prod/key.txt"))
                        .contains("its keys open"));

        page.run(
                KUBECTL
                        + "-n machines patch clusters.slipway.dev prod --type merge -p '{\"spec\": {\"deletionProtection\": false}}'");
        page.run("slipway destroy prod --kubeconfig prod/admin.kubeconfig -n machines --jump-host jump --confirm prod");
        assertThat(instances.running()).isEmpty();
    }

    private static void useTheLabsAccount(ObjectNode spec) {
        ObjectNode own = Yaml.sample("self-managed/control-plane-class.yaml").withObject("/spec");
        ObjectNode aws = spec.withObject("/aws");
        aws.setAll(own.withObject("/aws").remove(aws.has("instanceProfile") ? List.of() : List.of("instanceProfile")));
        spec.set("instanceTypes", own.get("instanceTypes"));
    }
}
