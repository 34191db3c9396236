package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterStatus;
import dev.slipway.api.Key;
import dev.slipway.cli.schema.CrdSchemas;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Events;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.ResourceVersions;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.Store;
import dev.slipway.kube.cache.WatchProbe;
import dev.slipway.kube.client.ApiConfigObjects;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.kube.runtime.ControllerManager;
import dev.slipway.kube.runtime.SdkReconciler;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The controllers must not be able to tell a directory from an API server, so each test runs on both. */
class LocalObjectsIT extends EndToEnd {
    private static final String FINALIZER = "example.com/hold";

    @TempDir
    private Path directory;

    private String namespace;
    private Store<Cluster> clusters;
    private ConfigObjects objects;

    private static final class Idle extends SdkReconciler<Cluster> {}

    private void open(String backend) {
        // The lab's operator does not watch this namespace.
        namespace = lab.name("objects");
        if (backend.equals("directory")) {
            var local = new LocalObjects(directory, new CrdSchemas()::applyDefaults, InstantSource.system());
            clusters = local.store(Cluster.class);
            objects = local;
        } else {
            lab.create("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}".formatted(namespace));
            var controllers = new ControllerManager(
                    lab.kube(),
                    Set.of(namespace),
                    "none",
                    null,
                    new WatchProbe(lab.kube()),
                    new SimpleMeterRegistry(),
                    Events.NONE);
            clusters = controllers.watch(Cluster.class, new Idle(), null);
            controllers.run(clusters, key -> Duration.ofHours(1));
            controllers.start();
            lab.afterwards(controllers::stop);
            objects = new ApiConfigObjects(lab.kube());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"directory", "API server"})
    void aNewObjectGetsItsIdentityAndDefaultsAndLosesItsStatus(String backend) {
        open(backend);
        Cluster given = cluster();
        given.setStatus(status(7));

        Cluster created = clusters.create(given);

        assertThat(created.getMetadata().getUid()).isNotBlank();
        assertThat(created.getMetadata().getGeneration()).isOne();
        assertThat(created.getMetadata().getCreationTimestamp()).matches("[-0-9]{10}T[:0-9]{8}Z");
        assertThat(created.getSpec().deletionProtection()).isTrue();
        assertThat(created.getSpec().controlPlaneOrThrow().endpoint().port()).isEqualTo(6443);
        assertThat(created.getStatus().observedGeneration()).isEqualTo(-1);
        assertThat(clusters.live(namespace, "demo"::equals)).hasSize(1);
        assertThat(clusters.live(namespace, "other"::equals)).isEmpty();
        assertStale(() -> clusters.create(cluster()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"directory", "API server"})
    void onlyAChangeMakesAVersionAndOnlyTheSpecAGeneration(String backend) {
        open(backend);
        // An API server makes a version for this patch although the default comes back, so the test begins after it.
        Cluster created = clusters.patch(clusters.create(cluster()), new MergePatch().spec("deletionProtection", null));
        assertThat(created.getSpec().deletionProtection()).isTrue();

        Cluster same = clusters.patch(created, new MergePatch().annotation("absent", null));
        Cluster annotated =
                clusters.patch(same, new MergePatch().annotation("a", "1").field("status", status(7)));
        Cluster edited = clusters.patch(annotated, new MergePatch().spec("deletionProtection", false));

        assertThat(same.getMetadata().getResourceVersion())
                .isEqualTo(created.getMetadata().getResourceVersion());
        assertThat(ResourceVersions.isNewer(annotated, created)).isTrue();
        assertThat(annotated.getMetadata().getGeneration()).isOne();
        assertThat(annotated.getStatus().observedGeneration()).isEqualTo(-1);
        assertThat(edited.getMetadata().getGeneration()).isEqualTo(2);
        assertThat(edited.getMetadata().getAnnotations()).containsEntry("a", "1");
        assertStale(() -> clusters.patch(annotated, new MergePatch().annotation("a", "2")));
        assertStale(() -> clusters.requireCurrent(annotated));
        assertStale(() -> clusters.deleteUnchanged(annotated));
    }

    @ParameterizedTest
    @ValueSource(strings = {"directory", "API server"})
    void aStatusIsReplacedWholeWithoutALockButOnlyOnTheSameObject(String backend) {
        open(backend);
        Cluster first = clusters.create(cluster());
        clusters.writeStatus(first, Map.of("observedGeneration", 1, "replicas", 3));

        clusters.writeStatus(first, status(7));
        Cluster written = live(first);
        clusters.writeStatus(first, status(7));

        assertThat(written.getStatus()).isEqualTo(status(7));
        assertThat(written.getMetadata().getGeneration()).isOne();
        clusters.requireCurrent(written);
        clusters.delete(first);
        assertStale(() -> clusters.writeStatus(first, status(8)));
        Cluster second = clusters.create(cluster());
        assertStale(() -> clusters.writeStatus(first, status(8)));
        assertStale(() -> clusters.delete(first));
        clusters.requireCurrent(second);
    }

    @ParameterizedTest
    @ValueSource(strings = {"directory", "API server"})
    void aFinalizerHoldsADeletedObject(String backend) {
        open(backend);
        Cluster created = clusters.create(cluster());
        Cluster held = clusters.patch(created, new MergePatch().addFinalizer(created, FINALIZER));

        clusters.delete(held);
        Cluster deleted = live(held);
        clusters.delete(held);

        assertThat(deleted.isMarkedForDeletion()).isTrue();
        assertThat(deleted.getMetadata().getGeneration()).isEqualTo(2);
        clusters.patch(deleted, new MergePatch().removeFinalizer(deleted, FINALIZER));
        assertThat(clusters.live(Key.of(held))).isEmpty();
        assertStale(() -> clusters.patch(deleted, new MergePatch().annotation("a", "1")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"directory", "API server"})
    void aSecretIsStoredAsDataAndCreatedOnce(String backend) {
        open(backend);
        Secret given =
                new SecretBuilder(secret("keys")).addToStringData("key", "é").build();

        assertThat(objects.createIfAbsent(given)).isTrue();
        assertThat(objects.createIfAbsent(secret("keys"))).isFalse();

        Secret stored = objects.secret(Key.of(given)).orElseThrow();
        assertThat(stored.getData()).isEqualTo(Map.of("key", "w6k="));
        assertThat(stored.getStringData()).isEmpty();
        assertThat(stored.getType()).isEqualTo("Opaque");
        assertThat(objects.configMap(Key.of(given))).isEmpty();
        objects.patch(stored, new MergePatch().field("data", Map.of("more", "")));
        assertThat(objects.secret(Key.of(given)).orElseThrow().getData()).containsOnlyKeys("key", "more");
        assertStale(() -> objects.patch(stored, new MergePatch().label("a", "1")));
        assertStale(() -> objects.create(given));
        objects.deleteSecret(Key.of(given));
        objects.delete(stored);
        assertThat(objects.secret(Key.of(given))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"directory", "API server"})
    void dependentsGoWithTheirLastOwner(String backend) {
        open(backend);
        Secret owner = stored(secret("owner"));
        Secret other = stored(secret("other"));
        Secret child = stored(secret("child", owner));
        Secret grandchild = stored(secret("grandchild", child));
        Secret shared = stored(secret("shared", owner, other));
        Secret held = secret("held", owner);
        held.addFinalizer(FINALIZER);
        stored(held);

        objects.delete(owner);

        eventually(() -> {
            assertThat(objects.secret(Key.of(child))).isEmpty();
            assertThat(objects.secret(Key.of(grandchild))).isEmpty();
            assertThat(objects.secret(Key.of(held)).orElseThrow().isMarkedForDeletion())
                    .isTrue();
            Secret left = objects.secret(Key.of(shared)).orElseThrow();
            assertThat(left.getMetadata().getOwnerReferences())
                    .extracting("name")
                    .containsExactly("other");
        });
        Secret deleted = objects.secret(Key.of(held)).orElseThrow();
        objects.patch(deleted, new MergePatch().removeFinalizer(deleted, FINALIZER));
        assertThat(objects.secret(Key.of(held))).isEmpty();
    }

    private Cluster cluster() {
        ObjectNode manifest = Yaml.sample("cluster/cluster.yaml");
        manifest.withObject("/metadata").put("namespace", namespace);
        return Json.read(manifest.toString(), Cluster.class).orElseThrow();
    }

    private static ClusterStatus status(int generation) {
        return Json.read("{\"observedGeneration\": " + generation + "}", ClusterStatus.class)
                .orElseThrow();
    }

    private Cluster live(Cluster seen) {
        return clusters.live(Key.of(seen)).orElseThrow();
    }

    private Secret secret(String name, Secret... owners) {
        Secret secret = new SecretBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(name)
                .endMetadata()
                .build();
        Stream.of(owners).forEach(secret::addOwnerReference);
        return secret;
    }

    private Secret stored(Secret secret) {
        objects.create(secret);
        return objects.secret(Key.of(secret)).orElseThrow();
    }

    private static void assertStale(Runnable write) {
        assertThatThrownBy(write::run).isInstanceOf(StaleException.class);
    }
}
