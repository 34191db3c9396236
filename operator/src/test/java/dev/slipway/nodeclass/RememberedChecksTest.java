package dev.slipway.nodeclass;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.NodeClassSpec;
import dev.slipway.sim.World;
import org.junit.jupiter.api.Test;

class RememberedChecksTest {
    @Test
    void aClassThatReadsASecretIsJudgedByItsContentOfTheMoment() {
        World world = new World();
        NodeClassSpec spec = world.classes
                .edit("general", "spec: {files: [{path: /etc/key, contentFrom: {secretKeyRef: {name: s, key: k}}}]}")
                .getSpec();

        assertThat(ClassChecks.of(spec, ref -> new byte[1], world.clouds())).isEmpty();
        assertThat(ClassChecks.of(spec, ref -> new byte[4 << 20], world.clouds()))
                .isNotEmpty();
        assertThat(ClassChecks.of(spec, ref -> new byte[1], world.clouds())).isEmpty();
    }
}
