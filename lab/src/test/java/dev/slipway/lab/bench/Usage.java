package dev.slipway.lab.bench;

import dev.slipway.lab.e2e.support.AuditLog;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.RunningLab;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/** What the lab's operator has used so far. */
record Usage(Instant at, Duration cpu, Duration serverCpu, int writes, long cloudCalls) {
    static Usage now(Lab lab, AuditLog audit) {
        return new Usage(
                Instant.now(),
                cpuOf("operator"),
                cpuOf("apiserver"),
                audit.writes().size(),
                lab.cloud().calls().values().stream().mapToLong(Long::longValue).sum());
    }

    /** The most that has been resident, in mebibytes. */
    static double peakMemory() {
        String peak = read(Path.of("/proc/" + pid("operator") + "/status"))
                .lines()
                .filter(line -> line.startsWith("VmHWM:"))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(peak.replaceAll("\\D", "")) / 1024.0;
    }

    double secondsSince(Usage earlier) {
        return Duration.between(earlier.at, at).toMillis() / 1000.0;
    }

    double cpuMillisSince(Usage earlier) {
        return (double) cpu.minus(earlier.cpu).toMillis();
    }

    double serverMillisSince(Usage earlier) {
        return (double) serverCpu.minus(earlier.serverCpu).toMillis();
    }

    private static Duration cpuOf(String daemon) {
        return ProcessHandle.of(pid(daemon))
                .flatMap(process -> process.info().totalCpuDuration())
                .orElseThrow();
    }

    private static long pid(String daemon) {
        return Long.parseLong(
                read(RunningLab.ROOT.resolve(".lab/" + daemon + ".pid")).strip().split("\\s+", -1)[0]);
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
