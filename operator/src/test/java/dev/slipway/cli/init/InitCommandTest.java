package dev.slipway.cli.init;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class InitCommandTest {
    private static final Pattern MARK = Pattern.compile("FILL_IN_(\\w+)");

    /** By a pattern for the marks. None is a sample's own value, so that one which init has left behind shows. */
    private static final Map<String, String> VALUES = Map.ofEntries(
            Map.entry("ENDPOINT|ADDRESS_\\d", "192.0.2.7"),
            Map.entry("AGE_RECIPIENT", "age1u4hjjyw5xhax8gkyvg4g0ffanumsej5ydwdcgrwta766ur39jftqzpcsm4"),
            Map.entry(
                    "TARGET_GROUP",
                    "arn:aws:elasticloadbalancing:us-east-2:111122223333:targetgroup/api/0a00000000000001"),
            Map.entry("BUCKET|PROJECT|STORAGE_ACCOUNT|USER|S3_\\w+_KEY", "acme2027"),
            Map.entry("LOCATION", "eastus"),
            Map.entry("SUBSCRIPTION|CLIENT_ID", "aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee"),
            Map.entry("S3_ENDPOINT|INCUS_URL", "https://192.0.2.8:9443"),
            Map.entry("\\w+_CERTIFICATE|CLIENT_KEY|SSH_KEY", "bWluZQ=="),
            Map.entry(
                    "HOST_KEY_\\d", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE"),
            Map.entry("OS", "Ubuntu"));

    @TempDir
    private Path directory;

    private record Result(int status, String output) {}

    @ParameterizedTest
    @EnumSource
    void everyMarkIsRefusedAtItsLineUntilAllAreFilledIn(Sample provider) throws IOException {
        String written = directory
                .resolve("clusters/" + "a".repeat(provider == Sample.GCE ? 16 : 44))
                .toString();
        Result init = slipway("init", "--provider", provider.toString(), written);
        Result unfilled = slipway("validate", "-f", written);
        Result create = create(written);

        assertThat(List.of(init.status(), unfilled.status(), create.status())).containsExactly(0, 1, 1);
        assertThat(create.output()).contains(unfilled.output());
        List<String> expected = new ArrayList<>();
        for (Path file : files(Path.of(written))) {
            List<String> lines = Files.readAllLines(file);
            for (int index = 0; index < lines.size(); index++) {
                String place = file + ":" + (index + 1);
                MARK.matcher(lines.get(index)).results().forEach(mark -> {
                    expected.add(place + " " + mark.group());
                    assertThat(init.output()).containsPattern("\n  " + mark.group() + " +[a-z]");
                });
            }
            Files.writeString(
                    file, MARK.matcher(Files.readString(file)).replaceAll(mark -> value(provider, mark.group(1))));
            assertThat(file)
                    .content()
                    .doesNotContain("EDIT", "example", "10.77.", "11111111")
                    .doesNotContainPattern("\\bprod\\b");
        }
        assertThat(unfilled.output().lines())
                .map(line -> line.replaceFirst(
                        ": error: \\w+/\\S+: (?:spec|data|stringData)\\S+: replace (\\w+) with your value$", " $1"))
                .containsExactlyInAnyOrderElementsOf(expected);

        Result filled = slipway("validate", "-f", written);
        assertThat(filled.output()).matches("\\d+ Slipway objects are valid.*\n");
        assertThat(filled.status()).isZero();
        assertThat(create(written).output()).startsWith("error: --installation: ");
    }

    @Test
    void privateKeysGoInAFileThatOnlyItsOwnerReadsAndGitIgnores() throws IOException {
        slipway("init", "--provider", "hosts", "--name", "lab", directory.toString());

        assertThat(Files.getPosixFilePermissions(directory.resolve("secrets.yaml")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(Files.readAllLines(directory.resolve(".gitignore")))
                .contains("secrets.yaml", "key.txt", "*.kubeconfig");
        for (Path file : files(directory)) {
            assertThat(Files.readString(file).contains("\nkind: Secret\n")).isEqualTo(file.endsWith("secrets.yaml"));
        }
        assertThat(directory.resolve("cluster.yaml")).content().contains("\n  name: lab\n  namespace: machines\n");
    }

    @Test
    void oneFileInTheWayStopsItBeforeItWritesAny() throws IOException {
        Path link = Files.createSymbolicLink(directory.resolve("workers.yaml"), directory.resolve("elsewhere"));

        Result result = slipway("init", "--provider", "aws", "--name", "prod", directory.toString());

        assertThat(result.status()).isOne();
        assertThat(result.output()).contains("already has workers.yaml");
        assertThat(files(directory)).containsExactly(link);
    }

    @ParameterizedTest
    @ValueSource(strings = {"My Cluster", "2027", "no", "a-", "$0", "production-europe"})
    void aNameThatWouldNotBeValidIsRefused(String name) throws IOException {
        Result result =
                slipway("init", "--provider", "gce", directory.resolve(name).toString());

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.output()).contains("'" + name + "' cannot be the cluster's name", "--name");
        assertThat(files(directory)).isEmpty();
    }

    private static String value(Sample provider, String mark) {
        if (mark.equals("REGION")) {
            return provider == Sample.AWS ? "us-east-2" : "us-east1";
        } else if (mark.startsWith("ZONE_")) {
            return "us-east1-" + (char) ('a' + mark.charAt("ZONE_".length()) - '0');
        }
        return VALUES.entrySet().stream()
                .filter(value -> mark.matches(value.getKey()))
                .findFirst()
                .orElseThrow()
                .getValue();
    }

    /** It checks the files first. The last two flags are wrong, so that it can never go on to call a cloud. */
    private Result create(String written) {
        return slipway(
                "create",
                "-f",
                written,
                "--image",
                "a",
                "--kubeconfig-out",
                directory + "/a.kubeconfig",
                "--installation=?",
                "--state-dir=/dev/null");
    }

    private static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }

    private static Result slipway(String... arguments) {
        var output = new StringWriter();
        int status = new CommandLine(Main.class)
                .setOut(new PrintWriter(output))
                .setErr(new PrintWriter(output))
                .execute(arguments);
        return new Result(status, output.toString());
    }
}
