package dev.slipway.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Cluster;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.api.ReadyState;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.kube.Events;
import dev.slipway.kube.Gate;
import dev.slipway.machine.MachineContext;
import dev.slipway.nodeclass.RevisionResolver;
import dev.slipway.route.Route;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** The real controllers over an in-memory API, cloud and kubelets, on a virtual clock and one thread. */
public final class Simulation implements Events {

    private Instant now = Instant.parse("2026-03-02T12:00:00Z");
    public final InstantSource clock = () -> now;
    public final Effects effects = new Effects();
    public final Table<NodeClass> classes = new Table<>(NodeClass.class, clock);
    public final Table<Machine> machines = new Table<>(Machine.class, clock);
    public final Table<MachineSet> sets = new Table<>(MachineSet.class, clock);
    public final MemoryCluster cluster = new MemoryCluster(effects, clock);
    public final Table<Cluster> clusters = new Table<>(Cluster.class, clock);
    public final RemoteClusters remotes = new RemoteClusters(() -> new MemoryCluster(effects, clock));
    public final MemoryCloud cloud = new MemoryCloud(effects, clock);
    public final MemoryLeases leases = new MemoryLeases(effects, clock);
    public final HandoffClients handoffClients = new HandoffClients(cloud, cluster, leases, clock);
    public final Kubelets kubelets = new Kubelets(cloud, cluster, remotes, handoffClients, clock);
    public final EtcdSimulation etcd = new EtcdSimulation(cloud, cluster, handoffClients, effects, clock);
    public final ControlPlanes controlPlanes = new ControlPlanes(this);
    public final List<String> warnings = new ArrayList<>();
    /** Checked after every reconcile. */
    public Runnable invariant = () -> {};

    public Duration setsSeeMachinesLateBy = Duration.ZERO;

    /** Read at the next restart. */
    public String operatorNode;

    /** Likewise. */
    public Duration deleteOrphansAfter;

    /** Likewise. Only the sweepers go through it. */
    public Gate gate = Gate.OPEN;

    /** Likewise. With a route, the operator is a laptop and its handoffs are direct. */
    public Route laptopRoute;

    public final MeterRegistry meters = new SimpleMeterRegistry();

    /** Null unless the test runs the real hosts provider. */
    MemoryServers servers;

    private final Random random = new Random(1);
    private MachineContext latest;

    /** Oldest first. There are several only while a deposed leader has not yet noticed. */
    final List<SimulatedOperator> processes = new ArrayList<>();

    public Simulation() {
        classes.create(Yaml.read(NodeClass.class, Yaml.CLASS));
        restart();
    }

    /** Starts a new operator process, which remembers nothing. */
    public void restart() {
        processes.forEach(SimulatedOperator::end);
        processes.clear();
        startAnother();
    }

    void startAnother() {
        SimulatedOperator process = new SimulatedOperator(effects);
        processes.add(process);
        effects.process = process;
        meters.clear();
        latest = new SimulatedWiring(this, process, this::randomBytes).context;
    }

    /**
     * The leader freezes when it is about to have this effect, and a successor takes over. After {@code meanwhile} the effect goes
     * out all the same, and the old leader exits.
     */
    public void runUntilDeposedBefore(String effect, Runnable meanwhile) {
        justBeforeNext(effect, () -> whileLeaderIsFrozen(meanwhile));
        runUntil(() -> processes.size() > 1);
        endDeposedLeader();
    }

    /** Comes between a decision and the call that carries it out, once. */
    public void justBeforeNext(String effect, Runnable interference) {
        effects.faults = new FaultInjector() {
            @Override
            public void before(String coming) {
                if (coming.equals(effect)) {
                    effects.faults = FaultInjector.NONE;
                    interference.run();
                }
            }
        };
    }

    void whileLeaderIsFrozen(Runnable meanwhile) {
        SimulatedOperator old = effects.process;
        old.frozen = true;
        startAnother();
        meanwhile.run();
        old.frozen = false;
        effects.process = old;
    }

    /** Whether the process that is acting has a successor. */
    public boolean deposedLeaderActs() {
        return processes.indexOf(effects.process) < processes.size() - 1;
    }

    void endDeposedLeader() {
        processes.remove(0).end();
        effects.process = processes.get(0);
    }

    /** Time passes with no operator. */
    public void pause(Duration time) {
        now = now.plus(time);
        restart();
    }

    /** Time passes while the operator is suspended. */
    public void sleep(Duration time) {
        now = now.plus(time);
    }

    public Clouds clouds() {
        return latest.clouds();
    }

    public RevisionResolver drafts() {
        return latest.revisionResolver();
    }

    /** Stands in for a controller that the test does not run. */
    public void inOperator(Runnable work) {
        try {
            work.run();
        } catch (Effects.Crash crash) {
            restart();
        }
    }

    public void run(Duration time) {
        Instant end = now.plus(time);
        while (now.isBefore(end)) {
            second();
        }
    }

    public void runUntil(BooleanSupplier done) {
        Instant end = now.plus(Duration.ofHours(2));
        while (!done.getAsBoolean()) {
            assertThat(now)
                    .as(() -> "never happened: "
                            + machines.all().stream().map(Machine::getStatus).toList())
                    .isBefore(end);
            second();
        }
    }

    public void runUntil(String machine, MachinePhase phase) {
        runUntil(() -> machines.get(machine).getStatus().phase() == phase);
    }

    public ReadyState readyState(String machine) {
        return ReadyState.of(machines.get(machine).getStatus().conditions()).orElseThrow();
    }

    private byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }

    private void second() {
        cloud.hosts.step();
        handoffClients.step();
        kubelets.step();
        etcd.servers.step();
        controlPlanes.step();
        try {
            SimulatedOperator.runSecond(processes, () -> invariant.run());
        } catch (Effects.Crash crash) {
            restart();
        }
        now = now.plusSeconds(1);
    }

    @Override
    public void normal(HasMetadata object, String reason, String message) {}

    @Override
    public void warning(HasMetadata object, String reason, String message) {
        warnings.add(reason + ": " + message);
    }
}
