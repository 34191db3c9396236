package dev.slipway.cli.doctor;

import dev.slipway.api.Key;
import dev.slipway.cli.Providers;
import dev.slipway.cli.plan.ManifestOverlay;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.cloud.doctor.Peer;
import dev.slipway.route.Route;
import java.io.PrintWriter;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The checks of {@code slipway doctor} that need no cluster. */
public final class DoctorChecks {
    private DoctorChecks() {}

    /** Prints each check that does not pass, and a summary. Returns whether none has failed. */
    public static boolean beforeCreating(
            ManifestOverlay files, String installation, Providers.Endpoints endpoints, Route route, PrintWriter out) {
        Report report = new Report(line -> {
            if (line.check().result() != Check.Result.PASSED) {
                out.println(line);
            }
        });
        Sources sources = new Sources(files, null, route, report);
        clouds(sources, endpoints, installation, null, Map.of());
        new BucketChecks(sources, report).check();
        out.println(report.summary());
        return !report.hasFailed();
    }

    /**
     * @param operator null if this computer builds the control plane, and the operator then runs on it
     * @param servers as {@link GroupChecks#check} takes them
     */
    static void clouds(
            Sources sources,
            Providers.Endpoints endpoints,
            String installation,
            @Nullable Peer operator,
            Map<Optional<Key>, String> servers) {
        List<MachineGroup> groups = MachineGroup.in(sources.files());
        new JumpHostChecks(sources).check(groups);
        Clouds clouds = new Clouds(
                endpoints.providers(List.of(), sources.route()),
                installation,
                InstantSource.system(),
                (executor, threads) -> Runnable::run,
                sources.credentials()::secret);
        ClassChecks checks = new ClassChecks(sources, clouds, sources.report(), operator == null);
        Map<Key, InspectedClass> classes = new HashMap<>();
        groups.stream()
                .collect(Collectors.groupingBy(MachineGroup::nodeClass, LinkedHashMap::new, Collectors.toList()))
                .forEach((key, users) -> checks.check(key, users).ifPresent(found -> classes.put(key, found)));
        new GroupChecks(sources.report(), installation, operator, classes).check(groups, servers);
    }
}
