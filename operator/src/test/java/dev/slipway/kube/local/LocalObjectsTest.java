package dev.slipway.kube.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.kube.MergePatch;
import dev.slipway.sim.Yaml;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an API server has no counterpart for. The rest is in the lab's LocalObjectsIT, which runs on both. */
class LocalObjectsTest {
    private static final int DEPENDENTS = 20;

    @TempDir
    private Path directory;

    /** Makes an owner with dependents and deletes it, for ever. It prints the number of each round once that is stored. */
    public static final class Writer {
        private Writer() {}

        public static void main(String[] arguments) {
            LocalObjects objects = open(Path.of(arguments[0]));
            for (int round = 1; ; round++) {
                objects.deleteSecret(key("owner"));
                objects.create(secret("owner"));
                Secret owner = objects.secret(key("owner")).orElseThrow();
                for (int index = 0; index < DEPENDENTS; index++) {
                    Secret dependent = secret("dependent-" + index);
                    dependent.addOwnerReference(owner);
                    objects.create(dependent);
                }
                objects.put(new SecretBuilder(secret("round"))
                        .addToData("n", "" + round)
                        .build());
                System.out.println(round);
            }
        }
    }

    @Test
    void aKilledWriterLosesNoFinishedWriteAndLeavesNoDependentWithoutItsOwner() throws Exception {
        for (int delay : List.of(0, 15, 40)) {
            Process writer = new ProcessBuilder(
                            ProcessHandle.current().info().command().orElseThrow(),
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Writer.class.getName(),
                            directory.toString())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try {
                assertThat(writer.inputReader(UTF_8).readLine()).isEqualTo("1");
                Thread.sleep(delay);
            } finally {
                writer.destroyForcibly().waitFor();
            }

            LocalObjects objects = open(directory);
            assertThat(objects.secret(key("round"))).isPresent();
            Optional<Secret> owner = objects.secret(key("owner"));
            assertThat(objects.list(Secret.class))
                    .filteredOn(secret -> Names.of(secret).startsWith("dependent"))
                    .allMatch(
                            secret -> owner.filter(secret::hasOwnerReferenceFor).isPresent());
            assertThat(files()).hasSameSizeAs(objects.list());
            objects.remove("Secret", key("round"));
        }
    }

    @Test
    void aCollectionThatWasCutShortIsFinishedOnOpening() throws IOException {
        LocalObjects objects = open(directory);
        ObjectNode owner = objects.put(secret("owner"));
        Path ownersFile = files().get(0);
        Secret dependent = secret("dependent");
        dependent.addOwnerReference(objects.secret(key("owner")).orElseThrow());
        objects.create(dependent);
        owner.withObject("/metadata").put("deletionTimestamp", "2026-01-01T00:00:00Z");
        Files.writeString(ownersFile, owner.toString());
        Files.writeString(directory.resolve("half.json" + PrivateFiles.UNFINISHED), "{\"da");

        assertThat(open(directory).isEmpty()).isTrue();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aCopyKeepsItsIdentityItsUnknownFieldsAndAnOwnerThatWasNotCopied() throws IOException {
        ObjectNode given = Yaml.read(ObjectNode.class, """
                apiVersion: slipway.dev/v1alpha1
                kind: Machine
                metadata:
                  {name: %s, namespace: default, uid: u, generation: 4, creationTimestamp: "2025-01-01T00:00:00Z",
                   deletionTimestamp: "2025-02-01T00:00:00Z", finalizers: [a/b],
                   ownerReferences: [{apiVersion: v1, kind: Elsewhere, name: x, uid: x}]}
                spec: {nodeClassName: c, later: 1}
                status: {phase: Ready}
                """.formatted("m".repeat(253)));
        LocalObjects objects = open(directory);
        objects.put(given);
        Machine machine = objects.list(Machine.class).get(0);
        objects.patch(machine, new MergePatch().label("a", "1"));

        ObjectNode stored = open(directory).list().get(0);

        assertThat(stored.at("/metadata/resourceVersion").asText()).isEqualTo("2");
        stored.withObject("/metadata").remove(List.of("resourceVersion", "labels"));
        assertThat(stored).isEqualTo(given);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(files().get(0))))
                .isEqualTo("rw-------");
        assertThat(open(directory)
                        .put(secret("next"))
                        .at("/metadata/resourceVersion")
                        .asText())
                .isEqualTo("3");
    }

    @Test
    void aDamagedFileIsNotTakenForAnAbsentObject() throws IOException {
        open(directory).create(secret("keys"));
        Files.writeString(files().get(0), "{\"data\": \"s3cret");

        assertThatThrownBy(() -> open(directory))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("is damaged")
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void aWriteThatFailsChangesNothing() throws IOException {
        LocalObjects objects = open(directory.resolve("objects"));
        Files.delete(directory.resolve("objects"));

        assertThatThrownBy(() -> objects.create(secret("keys"))).isInstanceOf(UncheckedIOException.class);

        assertThat(objects.isEmpty()).isTrue();
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }

    private static LocalObjects open(Path directory) {
        return new LocalObjects(directory, object -> {}, InstantSource.system());
    }

    private static Key key(String name) {
        return new Key("default", name);
    }

    private static Secret secret(String name) {
        return new SecretBuilder()
                .withNewMetadata()
                .withNamespace("default")
                .withName(name)
                .endMetadata()
                .build();
    }
}
