package dev.slipway.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.MachinePhase;
import dev.slipway.api.Names;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CredentialsTest {
    private final World world = new World();

    @Test
    void aMissingSecretIsNamedAndARotatedOneIsPickedUp() {
        world.classes.edit("general", "spec: {credentials: {secretName: keys}}");
        world.machines.create(Yaml.machine("m", ""));
        world.run(Duration.ofMinutes(1));
        assertThat(world.verdict("m").message())
                .contains("spec.credentials.secretName: Secret default/keys does not exist");
        assertThat(world.cloud.connections).isEmpty();

        secret("keys", "b25l");
        world.runUntil("m", MachinePhase.READY);
        world.cluster.secrets.edit("keys", "data: {key: dHdv}");
        world.run(Duration.ofMinutes(10));

        assertThat(world.cloud.connections)
                .extracting(secret -> secret.require("key"))
                .containsExactly("one", "two");
        assertThat(world.cloud.closings).isEqualTo(1);
        assertThat(Names.annotation(world.machines.get("m"), Names.LAUNCH)).doesNotContain("\"one\"", "\"two\"");
    }

    @Test
    void aMachineIsTerminatedAfterItsClassHasGoneAndTheOperatorHasRestarted() {
        running();
        world.classes.delete("general");
        world.restart();

        delete();

        assertThat(world.cloud.connections).hasSize(2).doesNotContainNull();
    }

    @Test
    void aDeletedSecretStillTerminatesButLaunchesNothing() {
        running();
        world.cluster.secrets.delete("keys");
        world.run(Duration.ofMinutes(1));
        world.machines.create(Yaml.machine("n", ""));
        world.run(Duration.ofMinutes(1));
        assertThat(world.verdict("n").message()).contains("Secret default/keys does not exist");

        delete();
    }

    @Test
    void aMachineFollowsItsClassToAnotherSecret() {
        running();
        secret("newer", "dHdv");
        world.classes.edit("general", "spec: {credentials: {secretName: newer}}");
        world.run(Duration.ofSeconds(10));
        world.cluster.secrets.delete("keys");
        world.classes.delete("general");
        world.restart();

        delete();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"namespace":"default","secretName" | {"namespace":"other","secretName"
            "region":"eu-west-1"                | "region":"host.invalid/"
            "region":"eu-west-1"                | "region":"eu-west-1","scope":{"project":"../a"}
            """)
    void anEditedRecordNamesNeitherAnotherNamespaceNorAHost(String from, String to) {
        running();
        String edited = Names.annotation(world.machines.get("m"), Names.LAUNCH).replace(from, to);

        world.machines.edit("m", "metadata: {annotations: {%s: '%s'}}".formatted(Names.LAUNCH, edited));
        world.run(Duration.ofMinutes(1));

        assertThat(world.verdict("m").message()).contains("is damaged");
        assertThat(world.cloud.connections).hasSize(1);
    }

    private void running() {
        secret("keys", "b25l");
        world.classes.edit("general", "spec: {credentials: {secretName: keys}}");
        world.machines.create(Yaml.machine("m", ""));
        world.runUntil("m", MachinePhase.READY);
    }

    private void delete() {
        world.machines.delete("m");
        world.runUntil(() -> world.machines.find("m").isEmpty());
        assertThat(world.cloud.running()).isEmpty();
    }

    private void secret(String name, String base64) {
        world.cluster.secrets.create(Yaml.read(
                Secret.class, "metadata: {name: %s, namespace: default}\ndata: {key: %s}".formatted(name, base64)));
    }
}
