package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.Verdict;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What keeps a machine from joining, and what must not. */
class JoinTest {
    private final World world = new World();

    @Test
    void nothingIsLaunchedWhereTokensAreAutoApprovedButAdoptionAndDeletionGoOn() {
        world.machines.create(Yaml.machine("old", ""));
        world.runUntil("old", MachinePhase.READY);
        world.machines.edit("old", "metadata: {annotations: {slipway.dev/orphan: 'true'}}");
        world.machines.delete("old");
        world.runUntil(() -> world.machines.all().isEmpty());
        world.cluster.autoApproves = true;

        world.machines.create(Yaml.machine("old", ""));
        world.machines.create(Yaml.machine("m", ""));
        world.machines.create(Yaml.machine("unwanted", ""));
        world.run(Duration.ofMinutes(1));
        assertThat(world.cloud.sent).hasSize(1);
        assertThat(world.verdict("old").state()).isEqualTo(Verdict.State.READY);
        assertThat(world.verdict("m").state()).isEqualTo(Verdict.State.STALLED);
        assertThat(world.verdict("m").message()).contains("narrower groups", "--allow-auto-approved-tokens");

        world.machines.delete("old");
        world.machines.delete("unwanted");
        world.runUntil(() -> world.machines.all().size() == 1);
        world.cluster.autoApproves = false;
        world.runUntil("m", MachinePhase.READY);
    }

    @Test
    void aHandoffTokenThatCouldPoseAsANodeStopsItsLaunchToo() {
        world.cluster.secrets.create(
                Yaml.read(Secret.class, "metadata: {name: login, namespace: default}\ndata: {password: YQ==}"));
        world.classes.edit(
                "general",
                "spec: {files: [{path: /etc/password, contentFrom: {secretKeyRef: {name: login, key: password}}}]}");
        world.cluster.autoApprovesHandoffTokens = true;
        world.machines.create(Yaml.machine("m", "role: Etcd"));
        world.run(Duration.ofMinutes(1));

        assertThat(world.verdict("m").reason()).isEqualTo("TokensAutoApproved");
        assertThat(world.cloud.sent).isEmpty();
    }

    @Test
    void aPauseDoesNotUseUpTheTimeToJoin() {
        booting();
        world.machines.edit("m", "metadata: {annotations: {slipway.dev/paused: 'true'}}");
        world.run(Duration.ofMinutes(20));
        world.machines.edit("m", "metadata: {annotations: {slipway.dev/paused: null}}");

        assertJoins();
    }

    @Test
    void norDoesAnOperatorThatWasDown() {
        booting();
        world.pause(Duration.ofMinutes(20));

        assertJoins();
    }

    private void booting() {
        world.kubelets.boots = vm -> false;
        world.machines.create(Yaml.machine("m", "joinTimeout: 2m"));
        world.runUntil("m", MachinePhase.BOOTING);
    }

    private void assertJoins() {
        world.kubelets.boots = vm -> true;
        world.run(Duration.ofMinutes(1));
        assertThat(world.verdict("m").reason()).isEqualTo("NodeReady");
    }
}
