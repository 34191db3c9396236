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

    private TestEtcd etcd;
    private RollingPool pool;
    private EtcdWriter writer;
    private Fleet fleet;
    private Referee referee;
    private Chaos chaos;

    @Test
    void nothingIsDoubledLeakedOrLostAndAllSettles() {
        System.out.printf("Chaos for %d s with -Dchaos.seed=%d%n", LENGTH.toSeconds(), SEED);
        int logged = lab.operator().log().length();
        startFleet();

        strike();
        Duration recovery = recover();

        int writes = writer.assertNothingLost();
        writer.close();
        assertNothingLeaked();
        AuditLog.awaitSilence(SILENCE);
        referee.close();
        assertSettled();
        assertThat(referee.terminationsChecked())
                .as("terminations of former voters")
                .isPositive();
        assertThat(lab.operator().log().substring(logged).lines())
                .as("stalls on what a starting API server forbade")
                .filteredOn(line -> line.contains("KubernetesRefused"))
                .isEmpty();
        System.out.printf("Seed %d: %s%n", SEED, chaos);
        System.out.printf(
                "%d rollouts, %d instances, %s%n",
                pool.rollouts(), fleet.everLaunched().size(), referee);
        System.out.printf(
                "Settled in %d s. %d acknowledged writes, none lost; the longest stall was %d ms%n",
                recovery.toSeconds(), writes, writer.takeLongestStall().toMillis());
    }

    private void startFleet() {
        etcd = new TestEtcd(lab).create("repair: {unhealthyFor: 20s}");
        pool = new RollingPool(lab);
        writer = etcd.write();
        etcd.awaitReady(3);
        pool.set().awaitReady();
        fleet = new Fleet(lab, etcd, pool);
        referee = new Referee(lab, fleet);
        chaos = new Chaos(lab, fleet, new Random(SEED));
    }

    private void strike() {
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
    }

    /** Returns how long it took. */
    private Duration recover() {
        Instant calm = Instant.now();
        chaos.heal();
        eventually(RECOVERY, () -> {
            chaos.reviveOperator();
            assertSettled();
        });
        return Duration.between(calm, Instant.now());
    }

    private void assertSettled() {
        referee.assertNoFoul();
        etcd.assertReady(3);
        pool.assertRolled();
        assertThat(fleet.machines()).noneMatch(Machine::isMarkedForDeletion);
        assertThat(fleet.votersIfAllServe()).hasSize(3);
    }

    private void assertNothingLeaked() {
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
