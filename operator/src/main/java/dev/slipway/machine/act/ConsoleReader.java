package dev.slipway.machine.act;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.bootstrap.console.BootLog;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.kube.async.BackgroundCall;
import dev.slipway.kube.async.TokenBucket;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.record.LaunchRecord;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Reads the serial consoles of late machines in the background, at a limited rate for each cloud connection. */
public final class ConsoleReader {
    private final MachineContext context;
    private final Map<ConnectionConfig, TokenBucket> limits = new ConcurrentHashMap<>();

    public ConsoleReader(MachineContext context) {
        this.context = context;
    }

    /** This call blocks. It returns empty when the Machine has no instance. */
    public static Optional<String> read(Machine machine, Clouds clouds) {
        return LaunchRecord.readable(machine)
                .filter(launch -> launch.instance() != null)
                .map(launch -> read(launch, clouds));
    }

    void start(Machine machine, LaunchRecord launch, BackgroundCall<BootLog> call) {
        TokenBucket limit =
                limits.computeIfAbsent(launch.connection(), unused -> new TokenBucket(20, Duration.ofMillis(500)));
        if (limit.tryAcquire(context.clock().instant())) {
            call.start(
                    context.account(launch).consoleExecutor(),
                    () -> BootLog.parse(read(launch, context.clouds())),
                    () -> context.machines().wake(Key.of(machine)));
        }
    }

    /** This call blocks. */
    public static String read(LaunchRecord launch, Clouds clouds) {
        return clouds.connectionFor(launch.connection()).api(launch.account()).console(launch.instanceId());
    }
}
