package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.Verdict;
import dev.slipway.cloud.Instance;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DiagnosisTest {
    private static final String FAILURE = """
            slipway: step=before-join event=start
            slipway: step=before-join event=output no such share
            slipway: step=before-join event=fail exit=32
            """;

    private final World world = new World();

    private MemoryCloud.Vm launchOneThatDoesNotJoin() {
        world.kubelets.boots = vm -> false;
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.BOOTING);
        return world.cloud.vms.get(0);
    }

    private int reads() {
        return world.cloud.vms.stream().mapToInt(vm -> vm.consoleReads).sum();
    }

    @Test
    void aMachineThatJoinsInOrdinaryTimeCostsNoCall() {
        world.kubelets.bootTime = Duration.ofSeconds(80);
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
        world.run(Duration.ofMinutes(10));
        assertThat(reads()).isZero();
    }

    @Test
    void anInstanceThatTheCloudHasNotStartedCostsNoCall() {
        launchOneThatDoesNotJoin().state = Instance.State.PENDING;
        world.run(Duration.ofMinutes(10));
        assertThat(reads()).isZero();
    }

    @Test
    void aFailureShowsWithinTwoMinutesStallsWhenRepeatedAndClearsWhenMended() {
        MemoryCloud.Vm vm = launchOneThatDoesNotJoin();
        vm.console = FAILURE;
        world.run(Duration.ofSeconds(100));
        String once = "the boot step before-join failed with exit code 32: no such share";
        assertThat(world.verdict("m")).isEqualTo(Verdict.waiting("BootstrapRetrying", once));
        assertThat(world.warnings).contains("BootstrapRetrying: " + once);

        vm.console += FAILURE;
        world.run(Duration.ofSeconds(30));
        assertThat(world.verdict("m").state()).isEqualTo(Verdict.State.STALLED);
        assertThat(world.verdict("m").reason()).isEqualTo("BootstrapFailed");
        assertThat(world.machines.get("m").getStatus().phase()).isEqualTo(MachinePhase.BOOTING);

        world.kubelets.boots = any -> true;
        world.runUntil("m", MachinePhase.READY);
    }

    @Test
    void theCauseOutlivesARestartAndTheJoinTimeout() {
        launchOneThatDoesNotJoin().console = FAILURE + FAILURE;
        world.run(Duration.ofMinutes(2));
        world.invariant = () -> assertThat(world.verdict("m").message()).contains("exit code 32", "no such share");
        world.restart();
        world.runUntil("m", MachinePhase.FAILED);
        assertThat(world.machines.get("m").getStatus().failureMessage()).contains("joinTimeout", "no such share");
        int before = reads();
        world.run(Duration.ofMinutes(30));
        assertThat(reads()).isEqualTo(before).isLessThan(20);
    }

    @Test
    void aFinishedScriptIsReadOnce() {
        launchOneThatDoesNotJoin().console = "slipway: step=all event=end\n";
        world.run(Duration.ofMinutes(10));
        assertThat(reads()).isOne();
        assertThat(world.verdict("m").message()).endsWith("; the boot script has finished");
    }

    @Test
    void aConsoleThatCannotBeReadSaysSo() {
        launchOneThatDoesNotJoin();
        world.run(Duration.ofSeconds(60));
        world.cloud.readsFail = true;
        world.run(Duration.ofSeconds(40));
        assertThat(world.verdict("m").message()).contains("its console could not be read");
    }

    @Test
    void aLateFleetIsReadAtTwoASecondAndAllOfItInTheEnd() {
        world.kubelets.boots = vm -> false;
        for (int index = 0; index < 60; index++) {
            world.machines.create(Yaml.machine("m" + index, ""));
        }
        world.runUntil(() -> reads() > 0);
        world.run(Duration.ofSeconds(5));
        assertThat(reads()).isLessThanOrEqualTo(20 + 2 * 6);
        world.run(Duration.ofMinutes(2));
        assertThat(world.cloud.vms).hasSize(60).allMatch(vm -> vm.consoleReads > 0);
    }

    @Test
    void aMachineWithoutAKubeletSaysWhereItsScriptFailedAfterItsHandoff() {
        world.machines.create(Yaml.machine("m", "role: Etcd"));
        world.runUntil("m", MachinePhase.READY);
        world.cloud.vms.get(0).console = FAILURE;
        world.run(Duration.ofSeconds(100));
        assertThat(world.verdict("m").message()).endsWith("failed with exit code 32: no such share");
        assertThat(world.warnings).anyMatch(warning -> warning.matches("BootstrapRetrying: .*no such share"));
    }
}
