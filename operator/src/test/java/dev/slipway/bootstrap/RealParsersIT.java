package dev.slipway.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Key;
import dev.slipway.bootstrap.fragment.NodeConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RealParsersIT {

    @TempDir
    Path scratch;

    @Test
    void cloudInitAcceptsAwkwardFiles() throws Exception {
        ProgramResult result = run(awkward().text(), "cloud-init", "schema", "--config-file");

        assertThat(result.status()).as(result.output()).isZero();
    }

    @Test
    void cloudInitAcceptsTheSettingThatTurnsHotplugOff() throws Exception {
        String config = new TestClass("aws: {}").files().read("/etc/cloud/cloud.cfg.d/90-slipway-hotplug.cfg");

        ProgramResult result = run("#cloud-config\n" + config, "cloud-init", "schema", "--config-file");

        assertThat(result.status()).as(result.output()).isZero();
    }

    @Test
    void cloudInitAcceptsTheSettingsThatKeepItFromTheClasssFilesAndDisks() throws Exception {
        String config = new TestClass("""
                files: [{path: /etc/hosts, content: a}, {path: /etc/apt/sources.list, content: a}]
                dataDisks: [{name: a, size: 1Gi, mountPath: /mnt}]
                """).files().text();
        ProgramResult result = run(config, "cloud-init", "schema", "--config-file");

        assertThat(config).contains("manage_etc_hosts", "preserve_sources_list", "ephemeral0");
        assertThat(result.status()).as(result.output()).isZero();
    }

    @Test
    void cloudInitReallyChecksTheDocument() throws Exception {
        String broken = awkward().text().replace("permissions:", "permission:");

        ProgramResult result = run(broken, "cloud-init", "schema", "--config-file");

        assertThat(result.status()).isNotZero();
        assertThat(result.output()).contains("'permission' was unexpected");
    }

    @Test
    void assembledScriptPassesShellcheck() throws Exception {
        String script = new TestInputs().userData().read(NodeConfig.SCRIPT);

        ProgramResult result = run(script, "shellcheck", "--severity=warning");

        assertThat(result.status()).as(result.output()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void assembledHandoffScriptPassesShellcheck(boolean direct) throws Exception {
        NodeInputs inputs = direct
                ? ListeningMachine.inputs(HandoffAccess.direct(TestInputs.CA, new Key("default", "handoff")))
                : HandoffScriptTest.inputs(TestInputs.TOKEN);
        String script = UserData.parse(Bootstrap.render(inputs)).read(NodeConfig.SCRIPT);

        // Comments are stripped, so it cannot be told that the last line's file comes later.
        ProgramResult result = run(script, "shellcheck", "--severity=warning", "--exclude=SC1090");

        assertThat(result.status()).as(result.output()).isZero();
    }

    private static UserData awkward() throws IOException {
        Random random = new Random(1);
        TestInputs inputs = new TestInputs();
        inputs.limit = Integer.MAX_VALUE;
        for (int i = 0; i < 200; i++) {
            inputs.file("/srv/" + i + AwkwardText.fileName(random))
                    .put("content", AwkwardText.next(random))
                    .put("mode", String.format("%04o", random.nextInt(010000)));
        }
        return inputs.userData();
    }

    private ProgramResult run(String input, String program, String... arguments) throws Exception {
        String file = Files.writeString(scratch.resolve("input"), input).toString();
        return ProgramResult.of(
                program, Stream.concat(Stream.of(arguments), Stream.of(file)).toArray(String[]::new));
    }
}
