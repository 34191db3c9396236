package dev.slipway.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Key;
import dev.slipway.cli.CommandException;
import dev.slipway.sim.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateDirectoryTest {
    private static final StateDirectory.Name NAME = new StateDirectory.Name("prod", new Key("default", "demo"));

    @TempDir
    private Path root;

    /** Holds the directory until it is killed. */
    public static final class Holder {
        private Holder() {}

        public static void main(String[] arguments) throws IOException {
            try (var state = new StateDirectory(Path.of(arguments[0]), NAME)) {
                System.out.println(state.installation());
                var unused = System.in.read();
            }
        }
    }

    @Test
    void whatWasSavedIsThereForTheNextCommandAndPrivate() throws IOException {
        Checkpoint checkpoint =
                new Checkpoint("create", "Local").with("image", "a").at("Stopped");
        try (var state = new StateDirectory(root, NAME)) {
            state.save(checkpoint);
            state.objects()
                    .put(Yaml.read(
                            ObjectNode.class,
                            "{apiVersion: v1, kind: Secret, metadata: {name: k, namespace: default}}"));
        }

        assertThat(StateDirectory.unfinished(root)).containsExactly(NAME);
        try (var state = new StateDirectory(root, NAME)) {
            assertThat(state.checkpoint()).contains(checkpoint);
            assertThat(state.objects().list()).hasSize(1);
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(state.path())))
                    .isEqualTo("rwx------");
        }
    }

    @Test
    void erasingLeavesNothingButOthersFiles() throws IOException {
        Path others = Files.writeString(root.resolve("notes.txt"), "");
        try (var state = new StateDirectory(root, NAME)) {
            state.save(new Checkpoint("create", "Local"));
            Files.writeString(state.logFile(), "");
            state.erase();
            assertThat(state.checkpoint()).isEmpty();
        }

        assertThat(root.toFile().listFiles()).containsExactly(others.toFile());
    }

    @Test
    void anErasureThatWasCutShortIsFinished() throws IOException {
        Files.createDirectories(root.resolve("prod/default/demo/erased/objects"));

        new StateDirectory(root, NAME).close();

        assertThat(root).isEmptyDirectory();
    }

    @Test
    void theLockKeepsOutAnotherProcessAndEndsWithItsHolder() throws Exception {
        Process holder = new ProcessBuilder(
                        ProcessHandle.current().info().command().orElseThrow(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Holder.class.getName(),
                        root.toString())
                .start();
        try {
            assertThat(holder.inputReader(UTF_8).readLine()).isEqualTo("prod");
            assertLocked();
        } finally {
            holder.destroyForcibly().waitFor();
        }

        try (var unused = new StateDirectory(root, NAME)) {
            assertLocked();
        }
    }

    @Test
    void aNameCannotLeadOutOfTheRoot() {
        assertThatThrownBy(() -> new StateDirectory.Name("..", NAME.cluster())).isInstanceOf(CommandException.class);
        assertThatThrownBy(() -> new StateDirectory.Name("a", new Key("b", "c/../..")))
                .isInstanceOf(CommandException.class);
    }

    private void assertLocked() {
        assertThatThrownBy(() -> new StateDirectory(root, NAME)).hasMessageContaining("another slipway command");
    }
}
