package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.hosts.TestServer;
import dev.slipway.lab.e2e.support.EndToEnd;
import java.util.List;
import org.junit.jupiter.api.Test;

/** --jump-host against OpenSSH's server, from a laptop that has no other way in. */
class JumpHostIT extends EndToEnd {
    @Test
    void doctorReachesAHostAndAWrongJumpHostStopsCreateWithSshsWords() {
        TestServer server = new TestServer(lab);
        Laptop laptop = Laptop.behindJumpHost(lab);
        var cluster = new SelfManagedCluster(lab, laptop, Manifests.hosts(lab, List.of(server)));

        assertThat(laptop.shell("HTTPS_PROXY=http://127.0.0.1:1 NO_PROXY=* slipway doctor --cloud-only --installation a"
                        + " --jump-host jump -f " + cluster.directory()))
                .contains("jump host: it may forward", "login: the host key matches");
        assertThat(laptop.processes()).isEmpty();

        assertRefused(cluster.startCreate("--jump-host", "nobody@jump"), "could not log in", "Permission denied");

        // Only this laptop's key is restricted, because other tests use the jump host too.
        laptop.shell("""
                ssh-keygen -q -t ed25519 -N '' -f .ssh/restricted
                echo "permitopen=\\"*:22\\",permitopen=\\"*:6443\\" $(<.ssh/restricted.pub)" | ssh jump 'cat >>.ssh/authorized_keys'
                cat - .ssh/config <<<'IdentityFile ~/.ssh/restricted' >restricted.config
                """);
        assertRefused(
                cluster.startCreate("--ssh-config", "restricted.config"),
                "may not forward to " + server.address() + " port 2379 (administratively prohibited",
                "nothing was launched");
        cluster.assertNothingLeft();
    }

    private static void assertRefused(LaptopCommand command, String... words) {
        assertThat(command.awaitExit()).isOne();
        assertThat(command.output()).contains(words);
    }
}
