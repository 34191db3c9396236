package dev.slipway.cli.recover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Key;
import dev.slipway.api.NodeClass;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalCopyTest {
    @Test
    void nothingInTheBackupMakesTheLocalControllersDeletePauseAdoptOrRestoreSomethingElse(@TempDir Path directory) {
        var objects = new LocalObjects(directory, object -> {}, InstantSource.system());
        String metadata = """
                metadata:
                  {name: main, namespace: default, deletionTimestamp: '2026-03-02T12:00:00Z', finalizers: [a/b],
                   annotations: {slipway.dev/paused: 'true', slipway.dev/adopt: 'true'}}
                """;
        objects.put(Yaml.read(NodeClass.class, Yaml.CLASS));
        objects.put(Yaml.read(Cluster.class, metadata + "spec: {}"));
        objects.put(Yaml.read(EtcdCluster.class, metadata + "spec: {template: {spec: {nodeClassName: general}}}"));
        objects.put(Yaml.read(EtcdRestore.class, "metadata: {name: forgotten, namespace: default}"));
        var copy = new LocalCopy(objects, new Key("default", "main"));

        assertThat(copy.prepareRestore()).containsExactly("EtcdCluster/main", "Cluster/main");

        assertThat(List.<HasMetadata>of(copy.etcd(), objects.list(Cluster.class).get(0)))
                .noneMatch(HasMetadata::isMarkedForDeletion)
                .allMatch(object -> object.getMetadata().getAnnotations().isEmpty());
        assertThat(objects.list(EtcdRestore.class)).isEmpty();
    }
}
