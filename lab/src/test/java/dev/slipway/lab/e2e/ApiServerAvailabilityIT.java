package dev.slipway.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.api.MachineSpec;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.TestBalancer;
import dev.slipway.lab.e2e.support.TestCluster;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Clients are not sent to an API server whose etcd member defragments or has left. */
@Tag("long")
@Isolated
class ApiServerAvailabilityIT extends EndToEnd {
    private static final long WASTE = 40_000_000;

    /** Reads from one server for as long as the kubernetes Service lists it, as a pod would. */
    private static final String POD = """
            ask() { curl -fsSk --noproxy '*' -m 10 --cert /etc/kubernetes/pki/controller-manager.crt --key /etc/kubernetes/pki/controller-manager.key "$@"; }
            exec >/tmp/requests 2>&1
            while listed=$(ask https://127.0.0.1:6443/api/v1/endpoints) || listed="\\"$1\\""; [[ $listed == *\\"$1\\"* ]]; do
              ask -o /dev/null https://$1:6443/api/v1/namespaces/default && echo answered || echo failed
              sleep 0.3
            done
            echo unlisted
            """;

    @Test
    void aServerLeavesTheEndpointToDefragmentAndTheServiceWhenItsMachineGoes() {
        TestBalancer balancer = TestBalancer.take(lab);
        TestCluster cluster = new TestCluster(lab, lab.name("cluster"), balancer)
                .create("etcd: {quota: 128Mi}")
                .awaitReady(List.of());
        List<String> plane = cluster.names(MachineSpec.Role.CONTROL_PLANE);
        SoftAssertions softly = new SoftAssertions();

        on(plane.get(0), """
                for i in {1..45}; do head -c 1000000 /dev/zero | tr '\\0' x | /etc/etcd/etcdctl put /waste; done
                /etc/etcd/etcdctl compact --physical $(/etc/etcd/etcdctl del /waste -w fields | awk '/"Revision"/ {print $3}')
                """);
        Set<String> seenOut = new HashSet<>();
        Set<Integer> sizes = new HashSet<>();
        TestCluster.eventually(() -> {
            List<String> in = balancer.members();
            sizes.add(in.size());
            plane.stream().filter(machine -> !in.contains(machine)).forEach(seenOut::add);
            assertThat(plane).allMatch(machine -> databaseBytes(machine) < WASTE);
        });
        softly.assertThat(seenOut).as("taken out to defragment").containsAll(plane);
        softly.assertThat(sizes).as("servers behind the endpoint").isSubsetOf(2, 3);
        cluster.awaitReady(List.of());

        Machine leaving =
                lab.kube().resources(Machine.class).withName(plane.get(0)).get();
        String address = leaving.getStatus().internalAddress().orElseThrow();
        Dev.run("exec", plane.get(1), "bash", "-c", "setsid -f bash -c \"$1\" pod $2 &>/dev/null", "-", POD, address);
        lab.kube().resource(leaving).delete();
        cluster.awaitReady(List.of(plane.get(0)));
        TestCluster.eventually(
                () -> assertThat(on(plane.get(1), "cat /tmp/requests")).contains("unlisted"));
        softly.assertThat(on(plane.get(1), "uniq -c /tmp/requests"))
                .contains("answered")
                .doesNotContain("failed");
        softly.assertAll();
    }

    private static long databaseBytes(String machine) {
        return Long.parseLong(
                on(machine, "stat -c %s /var/lib/etcd/data/member/snap/db").strip());
    }

    private static String on(String machine, String script) {
        return Dev.run("exec", machine, "bash", "-c", script);
    }
}
