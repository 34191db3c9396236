package dev.slipway.etcd.plan;

import dev.slipway.api.Risk;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The dangers to a cluster's data that are not yet failures. */
public final class DataRisks {
    private DataRisks() {}

    public static List<Risk> of(Situation seen) {
        return Stream.of(faultyVersion(seen), nearlyFull(seen), olderDefaults(seen))
                .flatMap(Optional::stream)
                .toList();
    }

    private static Optional<Risk> faultyVersion(Situation seen) {
        return Situation.runningVersion(seen.ledger(), seen.hosts(), seen.survey())
                .flatMap(Upgrades::knownFault)
                .map(fault -> new Risk("EtcdVersionFaulty", "KnownDataFault", "spec.version: etcd " + fault));
    }

    /** Such as an operating system that reboots itself, on all members at once. */
    private static Optional<Risk> olderDefaults(Situation seen) {
        return seen.hosts().stream()
                .filter(Host::hasOlderDefaults)
                .flatMap(host -> seen
                        .seat(host.seat())
                        .map(Seat::order)
                        .map(Seat.Order::improvements)
                        .filter(improvements -> !improvements.isEmpty())
                        .map(improvements -> new Risk(
                                "UnsafeDefaults",
                                "MadeByEarlierRelease",
                                "Machine " + host.name()
                                        + " was made by an earlier release of Slipway. Delete it, and its successor gets: "
                                        + String.join("; ", improvements)))
                        .stream())
                .findFirst();
    }

    private static Optional<Risk> nearlyFull(Situation seen) {
        return seen.ledger().voters().stream()
                .filter(voter -> seen.survey()
                        .status(voter.id())
                        .filter(status -> status.databaseBytesInUse() >= Quotas.NEARLY_FULL * Quotas.of(seen, voter))
                        .isPresent())
                .findFirst()
                .map(voter -> new Risk(
                        "DatabaseNearlyFull",
                        "QuotaNearlyReached",
                        "keys and their history fill over 80% of etcd's quota of "
                                + Quotas.describe(Quotas.of(seen, voter))
                                + ", at which it refuses writes; raise spec.quota, or delete keys"));
    }
}
