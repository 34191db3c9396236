package dev.slipway.etcd.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Key;
import dev.slipway.etcd.client.EtcdClient.Member;
import dev.slipway.etcd.client.EtcdClient.Status;
import dev.slipway.etcd.plan.Ledger.Change;
import dev.slipway.etcd.survey.Probe;
import dev.slipway.etcd.survey.Survey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Puts the planner in arbitrary situations, reachable or not, and judges each step against what is really so. */
class EtcdPlannerTest {
    private static final Instant NOW = Instant.parse("2026-03-02T12:00:00Z");

    private enum Part {
        VOTER,
        LEARNER,
        OUTSIDER
    }

    private record Truth(String machine, Part part, boolean up) {
        String id() {
            return "id-" + machine;
        }
    }

    @Test
    void noStepCostsQuorumOrSkipsTheLedger() {
        Set<Class<?>> seen = new HashSet<>();
        Random seeds = new Random(1);
        for (int run = 0; run < 20_000; run++) {
            long seed = seeds.nextLong();
            Random random = new Random(seed);
            List<Truth> truths = truths(random);
            EtcdObservation situation = situation(truths, random);
            EtcdPlan plan = EtcdPlanner.next(situation);
            seen.add(plan.getClass());
            if (!isSafe(plan, situation, truths)) {
                throw new AssertionError(
                        "seed " + seed + ": " + plan + " in " + truths + " with " + situation.ledger());
            }
        }
        assertThat(seen)
                .contains(
                        EtcdStep.AddLearner.class,
                        EtcdStep.Promote.class,
                        EtcdStep.Remove.class,
                        EtcdStep.MoveLeader.class,
                        EtcdStep.RemoveHook.class,
                        EtcdStep.CreateMachine.class,
                        EtcdStep.Supply.class);
    }

    private static boolean isSafe(EtcdPlan plan, EtcdObservation input, List<Truth> truths) {
        if (!hasQuorum(truths)) {
            return plan instanceof Wait;
        }
        Ledger ledger = input.ledger();
        if (plan instanceof EtcdStep.Call call
                && truths.stream()
                        .noneMatch(truth -> truth.part() == Part.VOTER
                                && truth.up()
                                && Urls.client(truth.machine()).equals(call.via()))) {
            return false;
        }
        if (plan instanceof EtcdStep.Remove remove) {
            Truth leaving = find(truths, remove.machine());
            return ledger.isDoing(Change.Kind.REMOVE, leaving.machine())
                    && !input.survey().leads(leaving.id())
                    && hasQuorum(truths.stream()
                            .filter(truth -> !truth.equals(leaving))
                            .toList());
        }
        if (plan instanceof EtcdStep.Promote promote) {
            return ledger.isDoing(Change.Kind.ADD, promote.machine())
                    && find(truths, promote.machine()).up();
        }
        if (plan instanceof EtcdStep.AddLearner add) {
            return ledger.isDoing(Change.Kind.ADD, add.machine())
                    && !input.machine(add.machine()).orElseThrow().isDeleted()
                    && truths.stream()
                            .allMatch(truth ->
                                    truth.part() == Part.OUTSIDER || (truth.part() == Part.VOTER && truth.up()));
        }
        if (plan instanceof EtcdStep.Supply supply) {
            return !supply.first() && find(truths, supply.machine()).part() == Part.LEARNER;
        }
        if (plan instanceof EtcdStep.RemoveHook release) {
            return find(truths, release.machine()).part() == Part.OUTSIDER && !ledger.isChanging(release.machine());
        }
        if (plan instanceof EtcdStep.WriteLedger write) {
            Change next = write.ledger().change();
            return "cluster".equals(write.ledger().clusterID())
                    && (next == null
                            || (next.kind() != Change.Kind.BOOTSTRAP
                                    && (ledger.change() == null || ledger.isChanging(next.machine()))));
        }
        return true;
    }

    private static boolean hasQuorum(List<Truth> truths) {
        List<Truth> voters =
                truths.stream().filter(truth -> truth.part() == Part.VOTER).toList();
        return 2 * voters.stream().filter(Truth::up).count() > voters.size();
    }

    private static Truth find(List<Truth> truths, String machine) {
        return truths.stream()
                .filter(truth -> truth.machine().equals(machine))
                .findFirst()
                .orElseThrow();
    }

    private static List<Truth> truths(Random random) {
        List<Truth> truths = new ArrayList<>();
        int voters = 1 + random.nextInt(6);
        for (int index = 0; index < voters + random.nextInt(3); index++) {
            Part part = index < voters
                    ? Part.VOTER
                    : index == voters && random.nextBoolean() ? Part.LEARNER : Part.OUTSIDER;
            int slot = random.nextInt(5) == 0 ? random.nextInt(index + 1) : index;
            truths.add(new Truth("main-" + slot + "-" + index, part, random.nextInt(5) > 0));
        }
        return truths;
    }

    private static EtcdObservation situation(List<Truth> truths, Random random) {
        List<Member> members = truths.stream()
                .filter(truth -> truth.part() != Part.OUTSIDER)
                .map(truth -> new Member(
                        truth.id(),
                        truth.machine(),
                        List.of(Urls.peer(truth.machine())),
                        List.of(),
                        truth.part() == Part.LEARNER))
                .toList();
        List<Truth> electable = truths.stream()
                .filter(truth -> truth.part() == Part.VOTER && truth.up())
                .toList();
        String leader = hasQuorum(truths)
                ? electable.get(random.nextInt(electable.size())).id()
                : null;
        Ledger ledger = Ledger.open(new Key("default", "main"), Ledger.Origin.NEW, "token")
                .withClusterId("cluster");
        List<Probe> probes = new ArrayList<>();
        List<MemberMachine> machines = new ArrayList<>();
        Map<String, MemberSlot> slots = new TreeMap<>();
        Map<String, Instant> downSince = new HashMap<>();
        for (Truth truth : truths) {
            boolean member = truth.part() != Part.OUTSIDER;
            ledger = ledger.with(new Ledger.Entry(
                    truth.machine(),
                    Urls.peer(truth.machine()),
                    member || random.nextInt(4) == 0 ? truth.id() : null,
                    truth.part() == Part.VOTER));
            // At a dead member's address, another cluster may well answer.
            boolean impostor = !truth.up() && random.nextInt(4) == 0;
            Status status = new Status(
                    impostor ? "other" : "cluster",
                    truth.id(),
                    leader,
                    "3.5.16",
                    1,
                    1,
                    1,
                    1,
                    1,
                    truth.part() == Part.LEARNER,
                    false);
            if (member && (truth.up() || impostor)) {
                probes.add(new Probe(
                        Urls.client(truth.machine()),
                        status,
                        impostor || (leader != null && !status.learner()) ? members : null,
                        List.of(),
                        null,
                        null));
            } else {
                downSince.put(truth.id(), ago(random));
            }
            if (random.nextInt(20) > 0) {
                machines.add(machine(truth, random));
            }
            String slot = MemberMachine.slotOf(truth.machine());
            slots.putIfAbsent(
                    slot,
                    new MemberSlot(
                            slot,
                            random.nextInt(6) == 0 ? ago(random) : null,
                            false,
                            new MemberSlot.Desired("new", List.of("a", "b"), false, List.of()),
                            null));
        }
        if (random.nextBoolean()) {
            Change.Kind kind = List.of(Change.Kind.ADD, Change.Kind.REMOVE, Change.Kind.DEFRAGMENT)
                    .get(random.nextInt(3));
            ledger = ledger.begin(
                    kind,
                    truths.get(random.nextBoolean() ? truths.size() - 1 : random.nextInt(truths.size()))
                            .machine(),
                    ago(random));
        }
        return new EtcdObservation(
                NOW,
                new EtcdObservation.Goal(
                        random.nextBoolean() ? null : 1 + 2 * random.nextInt(3),
                        Duration.ofMinutes(5),
                        Duration.ofMinutes(20),
                        1L << 31,
                        Set.of()),
                ledger,
                List.copyOf(slots.values()),
                machines,
                new Survey("cluster", probes),
                new EtcdObservation.ProcessMemory(downSince, null, Map.of(), Map.of(), Instant.EPOCH),
                EtcdObservation.Obstacles.NONE);
    }

    private static MemberMachine machine(Truth truth, Random random) {
        MemberMachine.Stage stage = truth.part() == Part.VOTER
                ? MemberMachine.Stage.SUPPLIED
                : List.of(MemberMachine.Stage.values()).get(random.nextInt(3));
        MemberMachine.Presence presence = random.nextInt(5) == 0
                ? List.of(MemberMachine.Presence.values()).get(1 + random.nextInt(2))
                : MemberMachine.Presence.WANTED;
        return new MemberMachine(
                truth.machine(),
                "a",
                truth.machine(),
                stage,
                random.nextInt(5) == 0 ? "old" : "new",
                null,
                ago(random),
                null,
                false,
                presence,
                true,
                false,
                random.nextInt(10) == 0 ? "gone" : null,
                null,
                random.nextInt(6) == 0 ? new MemberMachine.Outage(ago(random), random.nextBoolean()) : null,
                List.of(MemberMachine.Endpoint.values()).get(random.nextInt(3)),
                random.nextInt(20) == 0,
                false);
    }

    private static Instant ago(Random random) {
        return NOW.minusSeconds(List.of(0, 5, 60, 400, 2000).get(random.nextInt(5)));
    }
}
