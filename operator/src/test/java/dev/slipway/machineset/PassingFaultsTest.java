package dev.slipway.machineset;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.slipway.api.Cluster;
import dev.slipway.api.MachineSet;
import dev.slipway.api.Names;
import dev.slipway.api.Risk;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Instance;
import dev.slipway.sim.MemoryCloud;
import dev.slipway.sim.MemoryCluster;
import dev.slipway.sim.Remotes;
import dev.slipway.sim.Yaml;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Neither a fault that passes nor a harmless act stops a pool until a person acts. */
class PassingFaultsTest {
    private static final String NEW_IMAGE = "ami-00000002";

    @ParameterizedTest
    @EnumSource(names = {"UNKNOWN_OUTCOME", "THROTTLED", "CAPACITY", "QUOTA", "CREDENTIALS"})
    void aRolloutOutlastsCloudErrorsThatOutlastItsProgressTimeout(CloudException.Kind error) {
        Fleet fleet = Fleet.settled("replicas: 2, rollout: {progressTimeout: 3m}");
        fleet.world.cloud.refusal = request -> error;
        fleet.useImage(NEW_IMAGE);
        fleet.minutes(12);
        assertThat(fleet.verdict().reason()).isNotEqualTo("RolloutHalted");

        fleet.world.cloud.refusal = request -> null;
        fleet.world.kubelets.boots = vm -> fleet.world.clock.instant().isAfter(vm.launchedAt.plusSeconds(60));
        fleet.settle();

        assertThat(fleet.images()).containsExactly(NEW_IMAGE, NEW_IMAGE);
    }

    @Test
    void aLaunchThatTheCloudRefusesForWhatItAsksStillHalts() {
        Fleet fleet = Fleet.settled("replicas: 1");
        fleet.world.cloud.refusal = request -> CloudException.Kind.CONFIGURATION;
        fleet.useImage(NEW_IMAGE);
        fleet.minutes(2);

        assertThat(fleet.verdict().reason()).isEqualTo("RolloutHalted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "[eu-west-1c]"})
    void aPoolWhoseClassMovedToOtherZonesScalesAndRepairsInTheOldOnes(String chosenZones) {
        Fleet fleet = inZoneA();
        fleet.world.cloud.zones = List.of("eu-west-1c");
        fleet.world.classes.edit("general", "spec: {aws: {subnets: {tags: {a: moved}}}}");
        fleet.useImage(Fleet.BAD_IMAGE);
        fleet.edit("replicas: 3, zones: " + chosenZones);
        fleet.minutes(3);
        assertThat(fleet.ready()).hasSize(3);

        fleet.awaitReason("RolloutHalted");
        fleet.vm(fleet.names().get(0)).state = Instance.State.TERMINATED;
        fleet.minutes(5);
        assertThat(fleet.ready()).hasSize(3);
        assertThat(fleet.zones()).containsOnly("a");

        fleet.useImage(null);
        fleet.settle();
        assertThat(fleet.zones()).containsExactly("c", "c", "c");
    }

    @Test
    void aMachineInAZoneThatItsRevisionLacksIsMadeAgain() {
        Fleet fleet = inZoneA();
        fleet.world.cloud.refusal = request -> CloudException.Kind.QUOTA;
        fleet.edit("replicas: 3");
        fleet.minutes(1);
        fleet.world.machines.edit(fleet.names().get(2), "spec: {zone: eu-west-1c}");
        fleet.world.cloud.refusal = request -> null;

        fleet.settle();

        assertThat(fleet.zones()).containsExactly("a", "a", "a");
    }

    @ParameterizedTest
    @CsvSource({"eu-west-1b, b", "'eu-west-1a, eu-west-1b', a"})
    void choosingAZoneThatIsNewToTheClassTakesItsSubnet(String zones, String first) {
        Fleet fleet = inZoneA();
        fleet.world.cloud.zones = MemoryCloud.ZONES;
        fleet.world.cloud.image = NEW_IMAGE;
        fleet.minutes(7);

        fleet.edit("zones: [" + zones + "]");
        fleet.settle();

        assertThat(fleet.zones()).containsExactly(first, "b");
        assertThat(fleet.images()).containsOnly("ami-1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void orphaningOneMachineLeavesItsPoolWorkingButStallsOneThatIsMadeAgain(boolean canBeTagged) {
        Fleet fleet = Fleet.settled("replicas: 2");
        String orphan = fleet.names().get(0);
        fleet.world.cloud.readsFail = !canBeTagged;
        fleet.annotateMachine(orphan, Names.ORPHAN, "'true'");
        fleet.world.machines.delete(orphan);
        fleet.world.runUntil(() -> !fleet.names().contains(orphan));
        fleet.world.cloud.readsFail = false;
        fleet.world.restart();

        fleet.edit("replicas: 3");
        fleet.minutes(5);
        assertThat(fleet.ready()).hasSize(3);
        assertThat(fleet.world.cloud.running()).hasSize(4);

        MachineSet exported = fleet.world.sets.get("w");
        fleet.annotate(Names.ORPHAN, "'true'");
        fleet.world.sets.delete("w");
        fleet.world.runUntil(() -> fleet.world.sets.all().isEmpty());
        fleet.world.sets.create(exported);
        fleet.edit("replicas: 4");
        fleet.minutes(5);
        assertThat(fleet.verdict().reason()).isEqualTo("UnclaimedInstances");
        assertThat(fleet.world.cloud.running()).hasSize(4);
    }

    @Test
    void aMachineThatVanishesWithoutBeingOrphanedStillStallsItsPool() {
        Fleet fleet = Fleet.settled("replicas: 2");
        String lost = fleet.names().get(0);
        fleet.world.machines.edit(lost, "metadata: {finalizers: null}");
        fleet.world.machines.delete(lost);
        fleet.minutes(5);

        assertThat(fleet.verdict().reason()).isEqualTo("UnclaimedInstances");
        assertThat(fleet.world.cloud.running()).hasSize(2);
    }

    @Test
    void theTemplatesDrainTimeoutReachesADeletedMachineWhileItsClusterIsUnreachable() {
        Fleet fleet = new Fleet();
        MemoryCluster edge = fleet.world.remotes.at("https://edge.example");
        fleet.world.cluster.secrets.create(Remotes.secret("edge", "https://edge.example", "token: t"));
        fleet.world.clusters.create(Yaml.read(
                Cluster.class, "{metadata: {name: edge, namespace: default}, spec: {kubeconfigSecretName: edge}}"));
        fleet.apply("w", "replicas: 1, template: {spec: {nodeClassName: general, clusterName: edge}}");
        fleet.settle();
        edge.reachable = false;
        fleet.minutes(1);
        fleet.world.machines.delete(fleet.names().get(0));

        fleet.edit("template: {spec: {deletion: {drainTimeout: 1m}}}");
        fleet.minutes(5);

        assertThat(fleet.world.cloud.running()).isEmpty();
    }

    @Test
    void aClassThatTheCloudHasNotAnsweredForStaysUsableButIsAtRisk() {
        Fleet fleet = Fleet.settled("replicas: 1");
        Supplier<List<Risk>> risks =
                () -> Risk.of(fleet.world.classes.get("general").getStatus().conditions());
        fleet.world.cloud.zones = Lists.transform(MemoryCloud.ZONES, zone -> {
            throw new CloudException(CloudException.Kind.THROTTLED, "Throttled", "too many requests", null);
        });
        fleet.minutes(10);
        assertThat(risks.get()).isEmpty();

        fleet.minutes(15);
        fleet.world.restart();
        fleet.minutes(1);
        assertThat(risks.get()).extracting(Risk::type).containsExactly("ResolutionStale");
        assertThat(fleet.verdict().reason()).isEqualTo("MachinesReady");

        fleet.world.cloud.zones = MemoryCloud.ZONES;
        fleet.minutes(10);
        assertThat(risks.get()).isEmpty();
    }

    private static Fleet inZoneA() {
        Fleet fleet = new Fleet();
        fleet.world.cloud.zones = List.of("eu-west-1a");
        fleet.apply("w", "replicas: 2");
        fleet.settle();
        fleet.minutes(1);
        return fleet;
    }
}
