package dev.slipway.nodeclass;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.NamedContent;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.sim.World;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.List;
import org.junit.jupiter.api.Test;

class ContentsTest {
    private static final NodeClass CLASS = Yaml.read(NodeClass.class, Yaml.CLASS + """
              staticPods: [{name: a, contentFrom: {configMapKeyRef: {name: pods, key: a}}}]
              proxy: {http: "http://p", credentialsFrom: {secretKeyRef: {name: logins, key: proxy}}}
            """);

    private final World world = new World();
    private final Contents contents = new Contents(world.cluster);

    @Test
    void namesEveryFieldWhoseObjectIsMissing() {
        assertThatThrownBy(() -> contents.inline(CLASS))
                .hasMessageContainingAll(
                        "spec.staticPods[0].contentFrom.configMapKeyRef.name",
                        "spec.proxy.credentialsFrom.secretKeyRef.name");
    }

    @Test
    void anyFieldsConfigMapIsInlinedAndMovesTheRevision() {
        world.cluster.secrets.create(
                Yaml.read(Secret.class, "{metadata: {name: logins, namespace: default}, data: {proxy: YTpi}}"));
        world.cluster.configMaps.create(
                Yaml.read(ConfigMap.class, "{metadata: {name: pods, namespace: default}, data: {a: one}}"));
        NodeClassSpec first = contents.inline(CLASS);
        world.cluster.configMaps.edit("pods", "data: {a: two}");

        assertThat(first.staticPods()).containsExactly(new NamedContent("a", null, "b25l", null));
        assertThat(floating(contents.inline(CLASS))).isNotEqualTo(floating(first));
    }

    private static String floating(NodeClassSpec inlined) {
        var image = new ResolvedClass.Image("ami-1", null, "amd64", List.of());
        var resolved = new ResolvedClass("1", image, List.of(), List.of(), List.of());
        return RevisionHash.floating(CLASS.getSpec(), inlined, resolved, KubernetesVersion.parse("1.34.3"));
    }
}
