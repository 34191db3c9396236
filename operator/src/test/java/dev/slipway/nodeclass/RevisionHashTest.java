package dev.slipway.nodeclass;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.sim.Yaml;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RevisionHashTest {
    private static final NodeClassSpec PLAIN =
            Yaml.read(NodeClass.class, Yaml.CLASS).getSpec();
    private static final MachineSpec WORKER = Yaml.machine("m", "").getSpec();

    /** If this fails, upgrading Slipway would replace every machine. Mend the code, never the expectation. */
    @Test
    void hashesNeverMove() {
        NodeClassSpec full = spec("""
                  rootDisk: {size: 50Gi}
                  os: Debian
                  bootstrapFormat: CloudInit
                  kubelet: {config: {maxPods: 110, featureGates: {A: true}, ratio: 0.50}, cloudProvider: External}
                  containerd: {sandboxImage: pause}
                  downloads: {cniVersion: 1.8.0}
                  files: [{path: /etc/motd, mode: '0644', content: "h\u00e9\\n"}]
                """);
        MachineSpec machine = Yaml.machine(
                        "m", "kubernetesVersion: 1.34.3, startupTaints: [{key: a, effect: NoSchedule}]")
                .getSpec();
        ResolvedClass resolved = new ResolvedClass(
                "1",
                new ResolvedClass.Image("ami-1", null, "amd64", List.of()),
                List.of(new ResolvedClass.Subnet("s", "z")),
                List.of("sg"),
                List.of());
        assertThat(RevisionHash.inputs(WORKER, PLAIN)).isEqualTo("a12d8pw2af");
        assertThat(Revision.of(machine, full, full, resolved, KubernetesVersion.parse("1.34.3"))
                        .id())
                .isEqualTo("az6dnyj13q-80fanezf");
    }

    @Test
    void spellingAndWhatChangesInPlaceDoNotCount() {
        assertThat(RevisionHash.inputs(
                        Yaml.machine("m", "nodeLabels: {a: b}, zone: z, joinTimeout: 5m")
                                .getSpec(),
                        spec("  tags: {a: b}\n  kubelet: {}\n  files: []\n  capacityType: OnDemand")))
                .isEqualTo(RevisionHash.inputs(WORKER, PLAIN));
        assertThat(RevisionHash.inputs(WORKER, spec("  kubelet: {config: {a: 1, b: 2}}")))
                .isEqualTo(RevisionHash.inputs(WORKER, spec("  kubelet: {config: {b: 2.0, a: 1}}")));
        assertThat(RevisionHash.inputs(
                        Yaml.machine("m", "kubernetesVersion: v1.34.3").getSpec(), PLAIN))
                .isEqualTo(RevisionHash.inputs(
                        Yaml.machine("m", "kubernetesVersion: 1.34.3").getSpec(), PLAIN));
    }

    @Test
    void everyFieldHasBeenSortedIntoHashedOrNot() {
        assertThat(fieldsBesides(NodeClassSpec.class, RevisionHash.CLASS_FIELDS))
                .containsExactlyInAnyOrder("instanceTypes", "capacityType", "tags", "credentials");
        assertThat(fieldsBesides(MachineSpec.class, RevisionHash.MACHINE_FIELDS))
                .containsExactlyInAnyOrder(
                        "instanceTypes",
                        "capacityType",
                        "kubernetesVersion",
                        "role",
                        "zone",
                        "nodeLabels",
                        "nodeAnnotations",
                        "taints",
                        "joinTimeout",
                        "deletion",
                        "providerID");
    }

    private static List<String> fieldsBesides(Class<?> type, List<String> hashed) {
        return Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getName)
                .filter(name -> !hashed.contains(name))
                .toList();
    }

    private static NodeClassSpec spec(String more) {
        return Yaml.read(NodeClass.class, Yaml.CLASS + more).getSpec();
    }
}
