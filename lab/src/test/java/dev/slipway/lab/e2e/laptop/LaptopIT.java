package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.hosts.TestServer;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Waits;
import org.junit.jupiter.api.Test;

/** The other tests prove something only if the lab's laptops are as cut off as it says. */
class LaptopIT extends EndToEnd {
    private static final String FETCH = "curl -qs --connect-timeout 2 -o /dev/null http://%s:8080/; echo $?";

    @Test
    void reachesAServerOnlyByItsRouteAndNothingReachesIt() {
        TestServer server = new TestServer(lab);
        Laptop direct = Laptop.direct(lab);
        Laptop jumping = Laptop.behindJumpHost(lab);
        String fetch = "set +e; " + FETCH.formatted(server.address());

        assertThat(direct.shell(fetch)).isEqualToIgnoringNewLines("0");
        assertThat(jumping.shell(fetch)).as("curl's status").isEqualToIgnoringNewLines("28");
        assertThat(jumping.shell("ssh jump '" + fetch + "'")).isEqualToIgnoringNewLines("0");
        assertThat(jumping.shell("curl -qsf $AWS_ENDPOINT_URL/lab/healthz")).contains("ok");

        direct.startShell("exec socat TCP-LISTEN:8080,fork SYSTEM:'echo HTTP/1.0 200 OK; echo; sleep 1'");
        Waits.eventually(() -> assertThat(direct.shell("set +e; " + FETCH.formatted(direct.address())))
                .isEqualToIgnoringNewLines("0"));
        server.run("ip route add %s via %s".formatted(direct.address(), direct.routerAddress()));
        assertThat(server.run("set +e; " + FETCH.formatted(direct.address()) + "; "
                        + FETCH.formatted(direct.routerAddress())))
                .isEqualTo("28\n28\n");
    }

    @Test
    void runsCommandsWithoutPrivilegesAndIsTakenAwayWithThem() {
        Laptop laptop = Laptop.direct(lab);
        new SelfManagedCluster(lab, laptop, Manifests.aws(lab).workers(1));

        assertThat(laptop.shell("id -u; grep CapEff /proc/self/status"))
                .doesNotStartWith("0")
                .containsPattern("CapEff:\\s0+\n");
        assertThat(laptop.shell("slipway validate -f home-*")).contains("4 Slipway objects are valid");
        assertThat(laptop.filesWithKeys()).isEmpty();
        laptop.shell("openssl genpkey -algorithm ed25519 | tee plain | base64 -w0 >$TMPDIR/encoded");
        assertThat(laptop.filesWithKeys()).containsExactly("plain", "../tmp/encoded");

        LaptopCommand sleeper = laptop.startShell("echo asleep; exec sleep 600").awaitOutput("asleep");
        Waits.eventually(
                () -> assertThat(laptop.processes()).singleElement().asString().endsWith("sleep 600"));
        laptop.remove();
        assertThat(sleeper.awaitExit()).isEqualTo(137);
    }
}
