package dev.slipway.machineset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.cloud.Instance;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RepairTest {
    @Test
    void aNodeThatRecoversFromItsRebootIsKeptAndGetsNoSecond() {
        Fleet fleet = Fleet.settled("replicas: 3");
        String ill = fleet.names().get(1);
        fleet.world.kubelets.report(ill, "Unknown");
        fleet.minutes(4);
        assertThat(fleet.vm(ill).reboots).isZero();
        fleet.minutes(2);
        assertThat(fleet.vm(ill).reboots).isOne();

        fleet.world.kubelets.report(ill, "True");
        fleet.minutes(20);
        assertThat(fleet.world.cloud.vms).hasSize(3);

        fleet.world.kubelets.report(ill, "False");
        fleet.settle();
        assertThat(fleet.names()).hasSize(3).doesNotContain(ill);
        assertThat(fleet.vm(ill).reboots).isOne();
    }

    @Test
    void repairsOneAtATimeOnTheUsersConditions() {
        Fleet fleet = Fleet.settled(
                "replicas: 5, repair: {conditions: [{type: KernelDeadlock, status: 'True', unhealthyFor: 1m}]}");
        List<String> ill = fleet.names().subList(0, 2);
        ill.forEach(name -> fleet.world.cluster.nodes.edit(
                name,
                "status: {conditions: [{type: Ready, status: 'True'}, {type: KernelDeadlock, status: 'True', lastTransitionTime: '%s'}]}"
                        .formatted(fleet.world.clock.instant())));
        fleet.minutes(3);
        assertThat(fleet.world.cloud.vms.stream().mapToInt(vm -> vm.reboots).sum())
                .isOne();

        fleet.settle();
        assertThat(fleet.names()).hasSize(5).doesNotContainAnyElementsOf(ill);
        assertThat(fleet.peak).isLessThanOrEqualTo(6);
    }

    @Test
    void aNetworkFaultReplacesNothingAndStragglersGetTheirFullTime() {
        Fleet fleet = Fleet.settled("replicas: 20");
        List<String> names = fleet.names();
        names.forEach(name -> fleet.world.kubelets.report(name, "Unknown"));
        fleet.minutes(30);
        assertThat(fleet.verdict().reason()).isEqualTo("TooManyUnhealthy");

        names.subList(0, 15).forEach(name -> fleet.world.kubelets.report(name, "True"));
        fleet.minutes(4);
        assertThat(fleet.names()).isEqualTo(names);
        assertThat(fleet.world.effects.log).doesNotContain("reboot", "terminate");
    }

    @Test
    void poolsOfOneAreJudgedTogether() {
        Fleet fleet = Fleet.settled("replicas: 1");
        fleet.apply("other", "replicas: 1");
        fleet.minutes(1);
        fleet.names().forEach(name -> fleet.world.kubelets.report(name, "Unknown"));
        fleet.minutes(20);

        assertThat(fleet.verdict().message()).contains("2 of all 2 workers");
        assertThat(fleet.world.effects.log).doesNotContain("reboot", "terminate");
    }

    @Test
    void observesAfreshAfterTheOperatorWasAway() {
        Fleet fleet = Fleet.settled("replicas: 3");
        fleet.world.kubelets.report(fleet.names().get(0), "Unknown");
        fleet.minutes(1);
        fleet.world.pause(Duration.ofHours(1));
        fleet.minutes(4);
        assertThat(fleet.world.effects.log).doesNotContain("reboot", "terminate");

        fleet.minutes(2);
        assertThat(fleet.world.effects.log).containsOnlyOnce("reboot");
    }

    @Test
    void aBadImageIsTriedOneMachineAtATimeAndEverMoreRarely() {
        Fleet fleet = new Fleet();
        fleet.useImage(Fleet.BAD_IMAGE);
        fleet.apply("w", "replicas: 5");
        fleet.minutes(25);
        fleet.peak = 0;
        for (int hour = 0; hour < 6; hour++) {
            fleet.world.restart();
            fleet.minutes(60);
        }
        assertThat(fleet.peak).isOne();
        assertThat(fleet.world.cloud.vms).hasSizeBetween(10, 16);
        assertThat(fleet.verdict().reason()).isEqualTo("MachinesFailing");
        assertThat(fleet.verdict().message()).contains("no Node joined");

        fleet.useImage(null);
        fleet.minutes(5);
        assertThat(fleet.verdict().state()).isEqualTo(Verdict.State.READY);
    }

    @Test
    void aLostInstanceIsReplacedAtOnce() {
        Fleet fleet = Fleet.settled("replicas: 4");
        fleet.world.cloud.vms.subList(0, 3).forEach(vm -> vm.state = Instance.State.TERMINATED);
        fleet.minutes(1);

        assertThat(fleet.ready()).hasSize(4);
    }

    @Test
    void keepsOneFailedMachineForDebugging() {
        Fleet fleet = Fleet.settled("replicas: 5, repair: {rebootTimeout: 0s, keepFailedFor: 1h}");
        List<String> ill = fleet.names().subList(0, 2);
        ill.forEach(name -> fleet.world.kubelets.report(name, "False"));
        fleet.settle();
        assertThat(fleet.verdict().message()).contains(ill.get(0) + " is kept");
        assertThat(fleet.world.cloud.running()).hasSize(6);

        fleet.minutes(61);
        assertThat(fleet.world.cloud.running()).hasSize(5);
    }

    @Test
    void aZoneWhoseMachinesNeverJoinDoesNotStopThePoolFromGrowing() {
        Fleet fleet = new Fleet();
        fleet.world.kubelets.boots = vm -> !vm.request.placement().zone().endsWith("b");
        fleet.apply("w", "replicas: 6");
        fleet.minutes(23);

        assertThat(fleet.zones()).containsExactly("a", "a", "a", "c", "c", "c");
    }

    @Test
    void machinesThatDieSoonAfterJoiningBackOff() {
        Fleet fleet = Fleet.settled("replicas: 3");
        for (int minute = 0; minute < 60; minute++) {
            fleet.world.cloud.running().forEach(vm -> vm.state = Instance.State.TERMINATED);
            fleet.minutes(1);
        }

        assertThat(fleet.world.cloud.vms).hasSizeLessThan(30);
        assertThat(fleet.verdict().reason()).isEqualTo("MachinesFailing");
    }

    @Test
    void aRestoreThatBringsNeitherStatusNorNodesTerminatesNothing() {
        Fleet fleet = Fleet.settled("replicas: 4");
        for (String name : fleet.names()) {
            fleet.world.machines.edit(
                    name, "{status: null, metadata: {creationTimestamp: '%s'}}".formatted(fleet.world.clock.instant()));
            fleet.world.cluster.nodes.delete(name);
        }
        fleet.world.restart();
        fleet.minutes(45);

        assertThat(fleet.verdict().reason()).isEqualTo("TooManyUnhealthy");
        assertThat(fleet.world.effects.log).doesNotContain("launch", "reboot", "terminate");
    }

    @Test
    void namesTheAnnotationThatHoldsARepair() {
        Fleet fleet = Fleet.settled("replicas: 3");
        String ill = fleet.names().get(0);
        fleet.annotateMachine(ill, Names.DO_NOT_DISRUPT, "'true'");
        fleet.world.kubelets.report(ill, "False");
        fleet.minutes(20);

        assertThat(fleet.verdict().message()).contains(Names.DO_NOT_DISRUPT, ill);
        assertThat(fleet.world.effects.log).doesNotContain("reboot", "terminate");
    }
}
