package dev.slipway.machineset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Key;
import dev.slipway.api.Names;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SetDeletionTest {
    @Test
    void deletingASetLeavesNothing() {
        Fleet fleet = Fleet.settled("replicas: 3");
        Key secret =
                SetRevisions.secretOf(fleet.world.sets.get("w"), fleet.status().revision());
        assertThat(fleet.world.cluster.secret(secret)).isPresent();
        fleet.world.classes.delete("general");
        fleet.world.sets.delete("w");
        fleet.world.runUntil(() -> fleet.world.sets.all().isEmpty());

        assertThat(fleet.world.cloud.running()).isEmpty();
        assertThat(fleet.names()).isEmpty();
        assertThat(fleet.world.cluster.secret(secret)).isEmpty();
    }

    @Test
    void protectionHoldsWhenTheMachinesAreDeletedFirstAsANamespacesAre() {
        Fleet fleet = Fleet.settled("replicas: 2, deletionProtection: true");
        fleet.names().forEach(fleet.world.machines::delete);
        fleet.world.run(Duration.ofSeconds(1));
        fleet.world.sets.delete("w");
        fleet.minutes(10);
        assertThat(fleet.verdict().reason()).isEqualTo("DeletionProtected");
        assertThat(fleet.world.effects.log).doesNotContain("terminate");

        fleet.edit("deletionProtection: false");
        fleet.world.runUntil(() -> fleet.world.sets.all().isEmpty());
        assertThat(fleet.world.cloud.running()).isEmpty();
    }

    @Test
    void aSetThatIsAnnotatedAndDeletedInTheForegroundWhileTheOperatorIsDownKeepsItsInstances() {
        Fleet fleet = Fleet.settled("replicas: 2");
        fleet.annotate(Names.ORPHAN, "'true'");
        fleet.world.sets.delete("w");
        fleet.names().forEach(fleet.world.machines::delete);
        fleet.world.restart();

        fleet.world.runUntil(() -> fleet.names().isEmpty());

        assertThat(fleet.world.cloud.running()).hasSize(2);
    }

    @Test
    void aMachineThatIsCollectedForAStaleOwnerReferenceKeepsItsInstance() {
        Fleet fleet = Fleet.settled("replicas: 1");
        String name = fleet.names().get(0);
        fleet.world.machines.edit(name, "metadata: {ownerReferences: [{kind: MachineSet, name: w, uid: earlier}]}");
        fleet.world.machines.delete(name);
        fleet.minutes(10);
        assertThat(fleet.verdict().reason()).isEqualTo("HeldForMachineSet");
        assertThat(fleet.world.effects.log).doesNotContain("terminate");

        fleet.world.machines.edit(name, "metadata: {ownerReferences: null}");
        fleet.settle();
        assertThat(fleet.world.cloud.running()).hasSize(1);
    }

    @Test
    void aProtectedSetStillScalesInAndLetsOneMachineBeDeleted() {
        Fleet fleet = Fleet.settled("replicas: 3, deletionProtection: true");
        String deleted = fleet.names().get(2);
        fleet.edit("replicas: 2");
        fleet.world.machines.delete(deleted);
        fleet.minutes(1);

        assertThat(fleet.names()).hasSize(2).doesNotContain(deleted);
    }

    @Test
    void anOrphanedSetsMachinesAreTakenUpByItsSuccessor() {
        Fleet fleet = Fleet.settled("replicas: 2, deletionProtection: true");
        List<String> names = fleet.names();
        fleet.world.sets.delete("w");
        fleet.annotate(Names.ORPHAN, "'true'");
        fleet.world.runUntil(() -> fleet.world.sets.all().isEmpty());
        assertThat(fleet.world.machines.all())
                .hasSize(2)
                .allMatch(machine -> machine.getMetadata().getOwnerReferences().isEmpty());

        fleet.apply("w", "replicas: 2");
        fleet.settle();
        assertThat(fleet.names()).isEqualTo(names);
    }

    @Test
    void instancesThatHaveNoMachineStallTheSetUntilItIsToldToAdoptThem() {
        Fleet fleet = Fleet.settled("replicas: 2");
        List<String> names = fleet.names();
        for (String name : names) {
            fleet.annotateMachine(name, Names.ORPHAN, "'true'");
        }
        fleet.annotate(Names.PAUSED, "'true'");
        names.forEach(fleet.world.machines::delete);
        fleet.minutes(1);
        assertThat(fleet.names()).as("a paused set's Machines are paused too").isEqualTo(names);

        fleet.edit("rollout: {paused: true}, replicas: 0");
        fleet.annotate(Names.PAUSED, "null");
        fleet.world.runUntil(() -> fleet.names().isEmpty());
        fleet.world.sets.delete("w");
        fleet.world.runUntil(() -> fleet.world.sets.all().isEmpty());
        fleet.apply("w", "replicas: 2, rollout: {paused: true}");
        fleet.minutes(10);
        assertThat(fleet.verdict().reason()).isEqualTo("UnclaimedInstances");

        fleet.annotate(Names.ADOPT, "'true'");
        fleet.minutes(2);
        assertThat(fleet.ready()).hasSize(2);
        assertThat(fleet.world.effects.log).doesNotContain("launch", "terminate");
    }
}
