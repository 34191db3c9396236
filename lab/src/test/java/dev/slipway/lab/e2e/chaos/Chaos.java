package dev.slipway.lab.e2e.chaos;

import dev.slipway.api.EtcdMemberStatus;
import dev.slipway.api.Machine;
import dev.slipway.lab.admin.InstanceSummary;
import dev.slipway.lab.core.State;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/**
 * Deals faults from shuffled decks that hold each kind once. One that cannot strike yet stays on top. It harms one etcd
 * member at a time, and only while three or more vote and all serve, so a loss of quorum would be Slipway's doing.
 */
final class Chaos {
    private enum Kind {
        OPERATOR_KILLED,
        API_SERVER_RESTARTED,
        WORKER_LOST,
        WORKER_PARTITIONED,
        MEMBER_LOST,
        MEMBER_PARTITIONED,
        MEMBER_DELETED
    }

    /** Lets a removal finish that Slipway chose just before its member came back. */
    private static final Duration AFTER_PARTITION = Duration.ofSeconds(5);

    private final Lab lab;
    private final Fleet fleet;
    private final Random random;
    private final Instant start = Instant.now();
    private final List<Kind> deck = new ArrayList<>();
    private final Map<Kind, Integer> struck = new EnumMap<>(Kind.class);
    private Instant etcdSparedUntil = Instant.MIN;
    private int revivals;

    Chaos(Lab lab, Fleet fleet, Random random) {
        this.lab = lab;
        this.fleet = fleet;
        this.random = random;
        lab.afterwards(lab.operator()::start);
    }

    /** Injects one fault, and returns the pause before the next. */
    Duration strike() {
        while (!strikeFromDeck()) {
            List<Kind> fresh = new ArrayList<>(List.of(Kind.values()));
            fresh.removeAll(deck);
            Collections.shuffle(fresh, random);
            deck.addAll(fresh);
        }
        return seconds(3, 12);
    }

    boolean hasTriedEverything() {
        return struck.size() == Kind.values().length;
    }

    void heal() {
        lab.cloud().clearFaults("partition");
    }

    /** Does a kubelet's part. The operator may exit for one reason: the API server was away for longer than its Lease. */
    void reviveOperator() {
        if (lab.operator().get("/healthz").status() == 0) {
            long leasesLost = lab.operator()
                    .log()
                    .lines()
                    .filter(line -> line.contains("Lost the Lease"))
                    .count();
            if (++revivals > leasesLost) {
                throw new IllegalStateException("the operator ended without having lost its Lease");
            }
            note("the operator lost its Lease, and starts again");
            lab.operator().start();
        }
    }

    private boolean strikeFromDeck() {
        for (Kind kind : deck) {
            if (tryToStrike(kind)) {
                deck.remove(kind);
                struck.merge(kind, 1, Integer::sum);
                return true;
            }
        }
        return false;
    }

    private boolean tryToStrike(Kind kind) {
        return switch (kind) {
            case OPERATOR_KILLED ->
                strikeOne(kind, List.of("operator"), unused -> {
                    lab.operator().kill();
                    lab.operator().start();
                });
            case API_SERVER_RESTARTED ->
                strikeOne(kind, List.of("apiserver"), unused -> Dev.run("apiserver", "restart"));
            case WORKER_LOST -> fleet.pool.allowLoss() && strikeOne(kind, workers(), fleet::lose);
            case WORKER_PARTITIONED -> strikeOne(kind, workers(), this::partition);
            case MEMBER_LOST -> strikeOne(kind, dispensableVoters(), fleet::lose);
            case MEMBER_PARTITIONED ->
                strikeOne(
                        kind,
                        dispensableVoters(),
                        machine -> etcdSparedUntil = partition(machine).plus(AFTER_PARTITION));
            case MEMBER_DELETED -> strikeOne(kind, deletableMembers(), fleet.etcd::deleteMachine);
        };
    }

    private boolean strikeOne(Kind kind, List<String> candidates, Consumer<String> harm) {
        if (candidates.isEmpty()) {
            return false;
        }
        String victim = candidates.get(random.nextInt(candidates.size()));
        note(kind + " " + victim);
        harm.accept(victim);
        return true;
    }

    /** Some end before the member would be repaired, and some after. Returns when this one ends. */
    private Instant partition(String machine) {
        Duration time = seconds(10, 60);
        note("... for " + time.toSeconds() + " s");
        lab.inject(Fault.of(FaultKind.PARTITION).onMachine(machine).lasting(time));
        return Instant.now().plus(time);
    }

    private List<String> workers() {
        return fleet.pool.set().instances().stream()
                .filter(instance -> instance.state() == State.RUNNING)
                .map(InstanceSummary::machine)
                .toList();
    }

    private List<String> dispensableVoters() {
        List<String> voters = Instant.now().isAfter(etcdSparedUntil) ? fleet.votersIfAllServe() : List.of();
        return voters.size() >= 3 ? voters : List.of();
    }

    /** Whatever the others' health: it is for Slipway to wait until the member can go. */
    private List<String> deletableMembers() {
        List<Machine> machines = fleet.etcd.machines();
        return machines.stream().anyMatch(Machine::isMarkedForDeletion)
                ? List.of()
                : fleet.etcd.machinesOf(EtcdMemberStatus.Role.LEADER).stream()
                        .filter(name -> !fleet.wasLost(name))
                        .toList();
    }

    private Duration seconds(int least, int most) {
        return Duration.ofSeconds(random.nextInt(least, most + 1));
    }

    private void note(String what) {
        System.out.printf(
                "%tT %4d s  %s%n",
                LocalTime.now(ZoneOffset.UTC),
                Duration.between(start, Instant.now()).toSeconds(),
                what);
    }

    @Override
    public String toString() {
        return struck + ", and " + revivals + " exits on a lost Lease";
    }
}
