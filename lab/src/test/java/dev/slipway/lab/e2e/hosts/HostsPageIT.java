package dev.slipway.lab.e2e.hosts;

import static dev.slipway.lab.e2e.support.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.laptop.Laptop;
import dev.slipway.lab.e2e.laptop.PageOnLaptop;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.RunningLab;
import dev.slipway.lab.e2e.support.TestVirtualIp;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A reader follows docs/getting-started/hosts.md on a laptop. */
@Tag("long")
@Isolated("the Hosts' names are fixed")
class HostsPageIT extends EndToEnd {
    private static final String KUBECTL = "kubectl --kubeconfig prod/admin.kubeconfig ";

    private PageOnLaptop page;
    private List<ServerState> before;

    @BeforeEach
    void describeTheCluster() {
        List<TestServer> servers =
                Stream.generate(() -> new TestServer(lab)).limit(3).toList();
        Laptop laptop = Laptop.direct(lab);
        Map<String, String> examples = new HashMap<>(Map.of(
                "10.0.1.100",
                TestVirtualIp.take(lab).host(),
                "https://nas.example:9000",
                "http://" + lab.setting("LAB_CLOUD_ADDRESS")));
        laptop.shell("mkdir -p .ssh; ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519");
        String key =
                RunningLab.read(laptop.home().resolve(".ssh/id_ed25519.pub")).strip();
        for (TestServer server : servers) {
            examples.put("10.0.1.1" + (servers.indexOf(server) + 1), server.address());
            server.run("echo '%s' >>/home/admin/.ssh/authorized_keys".formatted(key));
            laptop.shell("echo '%s %s' >>.ssh/known_hosts".formatted(server.address(), server.hostKey("ed25519")));
        }
        page = new PageOnLaptop(laptop, "hosts.md", lab.name("page"), examples);

        page.follow("1. Let Slipway log in");
        before = servers.stream().map(ServerState::new).toList();
        page.follow("2. Describe the cluster");
        page.adaptToTheLab(spec -> {});
    }

    @Test
    void thePageBuildsOnOneServerGrowsToThreeAndHandsThemBack() {
        page.edit("cluster.yaml", text -> text.replace("replicas: 3", "replicas: 1"));
        assertThat(page.follow("3. Create the cluster")).containsPattern("Cluster/\\S+ +Ready");

        page.edit("cluster.yaml", text -> text.replace("replicas: 1", "replicas: 3"));
        page.run(KUBECTL + "apply -f prod");
        eventually(() -> assertThat(page.run(KUBECTL + "get nodes").lines())
                .filteredOn(line -> line.matches("server-\\d-\\S+ +Ready +control-plane .*"))
                .hasSize(3));
        page.run(KUBECTL + "run hello --image lab.local/busybox:1 -- sleep 600");
        page.run(KUBECTL + "wait pod hello --for condition=Ready --timeout 3m");
        eventually(() -> assertThat(page.run(
                        KUBECTL + "-n machines get etcdcluster prod -o 'jsonpath={.status.backup.lastBackupName}'"))
                .isNotEmpty());

        page.follow("exec <<<prod", "Hand the servers back");
        before.forEach(ServerState::assertRestored);
    }

    @Test
    void anOperatorInAnExistingClusterFindsTheServersFree() {
        String inTheLab = "export KUBECONFIG=" + page.laptop().labKubeconfig() + "\n";
        page.run("sed -i -E 's/(namespace\"?: ?\"?)machines/\\1default/' prod/*.yaml");
        lab.afterwards(() -> page.run(inTheLab + "kubectl delete --ignore-not-found -f prod/hosts.yaml"
                + " -f prod/nodeclasses.yaml -f prod/secrets.yaml"));

        assertThat(page.follow(inTheLab, "An operator in an existing cluster").lines())
                .filteredOn(line -> line.matches("server-\\d .* Free +\\d+ +\\d+Mi .*"))
                .hasSize(3);
        before.forEach(ServerState::assertUntouched);
    }
}
