package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.core.State;
import dev.slipway.lab.core.Volume;
import dev.slipway.lab.e2e.hosts.TestServer;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.TestCluster;
import dev.slipway.lab.e2e.support.Yaml;
import java.util.List;

/** What one cluster has at its provider, as the lab sees it from outside. */
interface Instances {
    /** By the names that {@code ./dev exec} takes. */
    List<String> running();

    List<String> disks();

    /** Takes all away behind the back of the cluster's operator, which may launch a machine until its own has gone. */
    void remove();

    record OnCloud(Lab lab, String cluster) implements Instances {
        List<InstanceDetail> everLaunched() {
            return lab.cloud().details().stream()
                    .filter(instance -> instance.machine().startsWith(cluster + "-"))
                    .toList();
        }

        List<InstanceDetail> live() {
            return everLaunched().stream()
                    .filter(instance -> instance.state() != State.TERMINATED)
                    .toList();
        }

        @Override
        public List<String> running() {
            return live().stream().map(InstanceDetail::machine).toList();
        }

        @Override
        public List<String> disks() {
            return everLaunched().stream()
                    .flatMap(instance -> instance.volumes().stream())
                    .map(Volume::toString)
                    .toList();
        }

        @Override
        public void remove() {
            TestCluster.eventually(() -> {
                live().forEach(instance -> lab.cloud().kill(instance.id()));
                assertThat(running()).isEmpty();
            });
        }
    }

    record OnHosts(List<TestServer> servers) implements Instances {
        @Override
        public List<String> running() {
            return servers.stream()
                    .filter(server ->
                            !server.run("pgrep -x 'kubelet|etcd' || true").isBlank())
                    .map(TestServer::name)
                    .toList();
        }

        @Override
        public List<String> disks() {
            return List.of();
        }

        @Override
        public void remove() {
            servers.forEach(server -> Dev.run("host", "remove", server.name()));
        }
    }

    record OnIncus(String installation) implements Instances {
        @Override
        public List<String> running() {
            return own("instances");
        }

        @Override
        public List<String> disks() {
            return own("storage-pools/default/volumes/custom");
        }

        @Override
        public void remove() {
            TestCluster.eventually(() -> {
                running().forEach(name -> Dev.run("incus", "delete", "--force", name));
                assertThat(running()).isEmpty();
            });
            disks().forEach(name -> Dev.run("incus", "storage", "volume", "delete", "default", name));
        }

        private List<String> own(String collection) {
            String reply = Dev.run("incus", "query", "/1.0/" + collection + "?project=lab&recursion=1");
            return Yaml.parse("{\"items\": " + reply.replace('\t', ' ') + "}")
                    .path("items")
                    .valueStream()
                    .filter(each -> each.at("/config/user.slipway.installation")
                            .asText()
                            .equals(installation))
                    .map(each -> each.path("name").asText())
                    .toList();
        }
    }
}
