package dev.slipway.lab.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a page's commands called when they were pasted into a shell, each as the program's name and its arguments. */
record PastedCommands(List<List<String>> calls) {
    /** The directory that init wrote, as it was when the page validated it, and when it created the cluster from it. */
    static final List<String> DIRECTORIES = List.of("prod-at-validate", "prod-at-create");

    private static final String AGE_KEYGEN = """
            #!/bin/sh
            [ "$1" != -y ] || echo age1u4hjjyw5xhax8gkyvg4g0ffanumsej5ydwdcgrwta766ur39jftqzpcsm4
            """;

    /** What the stand-ins really do, so that the pages' manifests exist. */
    private static final String WRITES_MANIFESTS =
            """
            case "${0##*/} $*" in
              'slipway init '*) '%s/bin/java' -XX:TieredStopAtLevel=1 -cp '%s' %s "$@" ;;
              'slipway validate -f prod' | 'slipway create -f prod '*) cp -R prod "prod-at-$1" ;;
              'kubectl create configmap '*--dry-run*)
                find "$7" -type f | while read -r file; do jq -Rs --arg key "${file##*/}" '{($key): .}' "$file"; done |
                  jq -cs --arg name "$3" --arg namespace "$5" \\
                    '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: $name, namespace: $namespace}, data: add}' ;;
            esac
            """.formatted(System.getProperty("java.home"), System.getProperty("java.class.path"), Main.class.getName());

    /** Returns a page's code blocks in one language. */
    static List<String> blocks(Path page, String language) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(page))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /**
     * Runs the commands in a directory that has the checkout's deploy/ and samples/, and requires that they succeed.
     *
     * @param standIn a script for the cloud's command line, helm, kubectl and slipway. It appends to the file {@code calls}
     *     each word and the character 037, and then the character 036
     */
    static PastedCommands run(String shell, Path directory, String cloudCli, String standIn, List<String> commands)
            throws IOException, InterruptedException {
        List<String> words = List.of(shell.split(" ", -1));
        String path = System.getenv("PATH");
        for (String program : List.of(words.get(0), "jq")) {
            assumeTrue(
                    Stream.of(path.split(":")).anyMatch(bin -> Files.isExecutable(Path.of(bin, program))),
                    "needs " + program);
        }
        for (String program : List.of(cloudCli, "helm", "kubectl", "slipway", "age-keygen")) {
            Files.setPosixFilePermissions(
                    Files.writeString(
                            directory.resolve(program),
                            program.equals("age-keygen") ? AGE_KEYGEN : standIn + WRITES_MANIFESTS),
                    PosixFilePermissions.fromString("rwx------"));
        }
        for (String shipped : List.of("deploy", "samples")) {
            Files.createSymbolicLink(
                    directory.resolve(shipped), Path.of("..", shipped).toRealPath());
        }
        Path output = directory.resolve("output");
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(directory.toFile())
                .redirectInput(
                        Files.write(directory.resolve("pasted"), commands).toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().clear();
        builder.environment().put("PATH", directory + ":" + path);
        Process process = builder.start();
        try {
            assertThat(process.waitFor(1, TimeUnit.MINUTES) && process.exitValue() == 0)
                    .as(Files.readString(output))
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        return new PastedCommands(
                Stream.of(Files.readString(directory.resolve("calls")).split("\036"))
                        .map(call -> List.of(call.split("\037")))
                        .toList());
    }

    /** Returns the first call that has this word. */
    List<String> call(String word) {
        return calls.stream()
                .filter(words -> words.contains(word))
                .findFirst()
                .orElseThrow(() -> new AssertionError(word + " was not called"));
    }
}
