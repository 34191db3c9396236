package dev.slipway.lab.e2e.chaos;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static dev.slipway.lab.e2e.support.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.lab.admin.InstanceDetail;
import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.e2e.support.AuditLog;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.EtcdWriter;
import dev.slipway.lab.e2e.support.TestEtcd;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Faults in a seeded order, under a rollout and an etcd writer. The seed fixes the draws, not the timing, so a run with
 * the same seed is alike but not the same.
 */
@Tag("long")
@Isolated("ends the lab's operator and its API server")
class ChaosIT extends EndToEnd {
    private static final long SEED = Long.getLong("chaos.seed", System.currentTimeMillis());
    private static final Duration LENGTH = Duration.ofSeconds(Long.getLong("chaos.seconds", 180));
    private static final Duration RECOVERY = Duration.ofMinutes(6);
    private static final Duration SILENCE = Duration.ofSeconds(20);

    @Test
    void nothingIsDoubledLeakedOrLostAndAllSettles() {
        System.out.printf("Chaos for %d s with -Dchaos.seed=%d%n", LENGTH.toSeconds(), SEED);
        TestEtcd etcd = new TestEtcd(lab).create("repair: {unhealthyFor: 20s}");
        RollingPool pool = new RollingPool(lab);
        EtcdWriter writer = etcd.write();
        etcd.awaitReady(3);
        pool.set().awaitReady();
        Fleet fleet = new Fleet(lab, etcd, pool);
        Referee referee = new Referee(lab, fleet);
        Chaos chaos = new Chaos(lab, fleet, new Random(SEED));

        Instant end = Instant.now().plus(LENGTH);
        while (Instant.now().isBefore(end) || !chaos.hasTriedEverything()) {
            assertThat(Instant.now()).as("the time, with only %s struck", chaos).isBefore(end.plus(RECOVERY));
            pool.keepRolling();
            throughout(chaos.strike(), () -> {
                referee.assertNoFoul();
                chaos.reviveOperator();
            });
            writer.awaitProgress();
        }

        Instant calm = Instant.now();
        chaos.heal();
        eventually(RECOVERY, () -> {
            referee.assertNoFoul();
            chaos.reviveOperator();
            etcd.assertReady(3);
            pool.assertRolled();
            assertThat(fleet.machines()).noneMatch(Machine::isMarkedForDeletion);
            assertThat(fleet.votersIfAllServe()).hasSize(3);
        });
        Duration recovery = Duration.between(calm, Instant.now());
        int writes = writer.assertNothingLost();
        writer.close();
        assertNothingLeaked(fleet);
        AuditLog.awaitSilence(SILENCE);
        etcd.assertReady(3);
        pool.assertRolled();
        referee.close();
        referee.assertNoFoul();
        assertThat(referee.terminationsChecked())
                .as("terminations of former voters")
                .isPositive();
        System.out.printf(
                "Seed %d: %s. %d rollouts, %d instances, %s. Settled in %d s. %d acknowledged writes, none lost; the longest stall was %d ms%n",
                SEED,
                chaos,
                pool.rollouts(),
                fleet.everLaunched().size(),
                referee,
                recovery.toSeconds(),
                writes,
                writer.takeLongestStall().toMillis());
    }

    private void assertNothingLeaked(Fleet fleet) {
        List<String> present = Fleet.names(fleet.machines());
        List<String> ever =
                fleet.everLaunched().stream().map(InstanceDetail::machine).toList();
        assertThat(ever).as("the Machines of all instances ever launched").doesNotHaveDuplicates();
        assertThat(fleet.instances()).extracting(InstanceSummary::machine).containsExactlyInAnyOrderElementsOf(present);
        List<String> former =
                ever.stream().filter(name -> !present.contains(name)).toList();
        former.forEach(name -> lab.machineNamed("default", name).awaitGone());
        eventually(() -> assertThat(
                        Dev.run("kubectl", "get", "secrets,configmaps,roles,rolebindings,leases", "-A", "-o", "name"))
                .doesNotContain(former));
        present.forEach(name -> eventually(
                () -> assertThat(lab.machineNamed("default", name).tokens()).isEmpty()));
    }
}
