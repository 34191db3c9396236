package dev.slipway.machine.direct;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.HandoffStatus;
import dev.slipway.api.MachinePhase;
import dev.slipway.bootstrap.ListeningMachine;
import dev.slipway.handoff.Handoffs;
import dev.slipway.machine.record.HandoffRecord;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.route.Route;
import dev.slipway.sim.HandoffClients;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.Simulation;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real Machine controller in a simulation, and the real boot script as its one instance. */
class DirectHandoffsTest {
    private static final String KEY = "slipway: step=handoff event=key ";

    private final Simulation sim = new Simulation();
    private MemoryCloud.Vm vm;
    private ListeningMachine guest;
    private boolean firewalled;
    private int connections;

    @BeforeEach
    void launch(@TempDir Path root) throws IOException {
        sim.laptopRoute = new Route() {
            @Override
            public Socket connect(String host, int port, Duration within) throws IOException {
                connections++;
                assertThat(host).isEqualTo(vm.address);
                if (firewalled) {
                    throw new SocketTimeoutException("Connect timed out");
                }
                return guest.route().connect(host, port, within);
            }
        };
        sim.restart();
        sim.cluster.secrets.create(Yaml.read(
                Secret.class, "{metadata: {namespace: default, name: login}, data: {password: c3dvcmRmaXNo}}"));
        sim.classes.edit(
                "general",
                "spec: {files: [{path: /etc/password, contentFrom: {secretKeyRef: {name: login, key: password}}}]}");
        sim.machines.create(Yaml.machine("m", "role: Etcd"));
        sim.runUntil("m", MachinePhase.BOOTING);
        vm = sim.cloud.vms.get(0);
        guest = new ListeningMachine(root, Base64.getDecoder().decode(vm.request.userDataBase64()));
    }

    @AfterEach
    void stop() {
        guest.close();
    }

    @Test
    void deliversAfterASleepAndARestartInEachState() throws Exception {
        assertThat(HandoffClients.userData(vm)).doesNotContain("PRIVATE KEY", "swordfish", "HANDOFF_SERVER");
        guest.startListening();
        sim.sleep(Duration.ofHours(9));

        runUntil(() -> record().state() != HandoffStatus.State.OPEN);
        sim.pause(Duration.ofHours(9));
        runUntil(() -> record().closed());

        assertThat(guest.read("/etc/password")).isEqualTo("swordfish");
        assertThat(sim.cluster.secrets.all()).extracting(Secret::getType).doesNotContain("slipway.dev/handoff");
        assertThat(sim.leases.table.all()).isEmpty();
        int before = connections;
        sim.run(Duration.ofSeconds(20));
        assertThat(connections).isEqualTo(before);
    }

    @Test
    void learnsOfALostReceiptFromTheConsole() throws Exception {
        guest.startListening();
        runUntil(() -> record().state() == HandoffStatus.State.ANSWERED);
        // A paused Machine records nothing.
        sim.machines.edit("m", "metadata: {annotations: {slipway.dev/paused: 'true'}}");
        runUntil(() -> Files.exists(guest.path("/etc/password")) && !guest.listens());
        assertThat(record().state()).isEqualTo(HandoffStatus.State.ANSWERED);

        sim.restart();
        sim.machines.edit("m", "metadata: {annotations: {slipway.dev/paused: null}}");

        runUntil(() -> record().closed());
    }

    @Test
    void connectsOnlyForOneKeyOfThisLaunchOnALineOfItsOwn() {
        String name = launchRecord().handoffName().name();
        String own = KEY + name + " " + "a".repeat(64) + "\r\n";
        String earlierLaunch =
                Handoffs.name(launchRecord().identity().machine(), "other").name();

        vm.console = KEY + earlierLaunch + " " + "b".repeat(64) + "\nsshd: Invalid user " + own;
        assertWaits("its console does not show its key yet");
        vm.console = own + own.replace("aaaa", "cccc");
        assertWaits("more than one key");
        assertThat(connections).isZero();

        vm.console = own + own;
        sim.run(Duration.ofMinutes(2));
        assertThat(connections).isPositive();
        assertThat(sim.readyState("m").message()).as("during the downloads").doesNotContain("firewall");
        firewalled = true;
        assertWaits("port 2379 of " + vm.address + " does not answer", "firewall, or use --jump-host");
    }

    @Test
    void answersNoMachineButTheOneOnTheConsole() throws Exception {
        guest.startListening();
        vm.console = KEY + launchRecord().handoffName().name() + " " + "a".repeat(64) + "\n";

        assertWaits("does not have the key that its console shows");
        assertThat(record()).isEqualTo(HandoffRecord.OPEN);
    }

    @Test
    void saysWhyItCannotReadTheConsoleAndReadsItSparingly() {
        sim.cloud.readsFail = true;
        assertWaits("its key must be read from its console, which failed: too many requests");

        sim.cloud.readsFail = false;
        sim.restart();
        sim.run(Duration.ofMinutes(1));
        assertThat(vm.consoleReads).isBetween(12, 24);
        sim.run(Duration.ofMinutes(2));
        vm.consoleReads = 0;
        sim.run(Duration.ofMinutes(1));
        assertThat(vm.consoleReads).isBetween(3, 8);
    }

    private void assertWaits(String... parts) {
        sim.run(Duration.ofSeconds(50));
        assertThat(sim.readyState("m").reason()).isEqualTo("WaitingForHandoff");
        assertThat(sim.readyState("m").message()).contains(parts);
    }

    private void runUntil(Callable<Boolean> done) throws Exception {
        guest.await(() -> {
            vm.console = guest.console();
            sim.run(Duration.ofSeconds(1));
            assertThat(launchRecord().failure()).isNull();
            return done.call();
        });
    }

    private LaunchRecord launchRecord() {
        return LaunchRecord.readable(sim.machines.get("m")).orElseThrow();
    }

    private HandoffRecord record() {
        return launchRecord().handoff();
    }
}
