package dev.slipway.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Cluster;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSet;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.kube.SecretTexts;
import dev.slipway.sim.ControlPlanes;
import dev.slipway.sim.Stage;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The Cluster {@code demo} in a {@link World}, with what must hold in every test checked at every step. */
final class Site extends Stage {
    final ControlPlanes planes = world.controlPlanes;

    /** How many servers must serve behind the endpoint at all times. */
    int servingAtLeast;

    Site() {
        world.cloud.addresses = () -> "127.0.0." + (2 + world.cloud.vms.size());
        world.invariant = this::check;
    }

    static Site ready(String spec) {
        return new Site().apply(spec).settle();
    }

    Site apply(String spec) {
        world.clusters.create(Yaml.read(Cluster.class, """
                metadata: {name: demo, namespace: default}
                spec:
                  kubernetesVersion: 1.33.4
                  controlPlane:
                    template: {spec: {nodeClassName: general, joinTimeout: 2m}}
                    repair: {unhealthyFor: 1m}
                    endpoint: {host: %s, aws: {targetGroupARN: "arn:aws:elasticloadbalancing:eu-west-1:111111111111:targetgroup/api/0123456789abcdef"}}
                  etcd: {version: 3.5.16}
                """.formatted(ControlPlanes.ENDPOINT)));
        return edit(spec);
    }

    Site edit(String spec) {
        world.clusters.edit("demo", "spec: {" + spec + "}");
        return this;
    }

    Site withWorkers(String template) {
        world.sets.create(Yaml.read(MachineSet.class, """
                metadata: {name: workers, namespace: default, finalizers: [slipway.dev/machine-set]}
                spec: {replicas: 2, rollout: {minReadyFor: 5s}, template: {spec: {nodeClassName: general, clusterName: demo, %s}}}
                """.formatted(template)));
        return this;
    }

    Cluster cluster() {
        return world.clusters.get("demo");
    }

    @Override
    public Verdict verdict() {
        Cluster cluster = cluster();
        return verdictOn(
                cluster,
                cluster.getStatus().observedGeneration(),
                cluster.getStatus().conditions());
    }

    @Override
    protected String describe() {
        List<String> log = world.effects.log;
        return log.subList(Math.max(0, log.size() - 8), log.size()) + ": "
                + world.clusters.find("demo").map(found -> verdict()) + " "
                + world.machines.all().stream()
                        .map(machine -> Names.of(machine) + " "
                                + Verdict.of(machine.getStatus().conditions()))
                        .toList();
    }

    @Override
    public Site until(BooleanSupplier done) {
        super.until(done);
        return this;
    }

    /** Runs until the Cluster is Ready, and really is whole, with no instance to spare. */
    Site settle() {
        world.run(Duration.ofSeconds(1));
        return until(this::isSettled);
    }

    boolean isSettled() {
        int size = cluster().getSpec().plane().size();
        return verdict().state() == Verdict.State.READY
                && controlPlane().size() == size
                && planes.behindTheEndpoint().stream().filter(planes::serves).count() == size
                && world.cloud.running().size() == world.machines.all().size()
                && world.machines.all().stream()
                        .allMatch(machine -> machine.getStatus().phase() == MachinePhase.READY);
    }

    List<String> controlPlane() {
        return machines(MachineSpec.Role.CONTROL_PLANE).map(Names::of).toList();
    }

    Stream<Machine> machines(MachineSpec.Role role) {
        return world.machines.all().stream().filter(machine -> machine.getSpec().roleOrDefault() == role);
    }

    Map<String, String> secret(String name) {
        return SecretTexts.of(world.cluster.secrets.get(name));
    }

    private void check() {
        assertThat(world.cloud.vms)
                .as("instances that Slipway terminated while they got traffic")
                .noneMatch(vm -> vm.state.isEnding()
                        && !wasKilled(vm.machine())
                        && world.cloud.balancer.members.contains(vm.id));
        assertThat(planes.behindTheEndpoint())
                .as("behind the endpoint, with no member in etcd")
                .allMatch(vm -> world.etcd.servers.groups.stream()
                        .anyMatch(group -> group.voters().stream().anyMatch(server -> server.vm == vm)));
        if (servingAtLeast > 0) {
            assertThat(planes.behindTheEndpoint().stream().filter(planes::serves))
                    .hasSizeGreaterThanOrEqualTo(servingAtLeast);
        }
    }
}
