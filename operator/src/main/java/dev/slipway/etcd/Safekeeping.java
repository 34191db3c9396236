package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.backup.Source;
import dev.slipway.etcd.plan.Rest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What backups and restores have to say in a cluster's pass. No method may block. */
public interface Safekeeping {
    Safekeeping NONE = new Safekeeping() {};

    /** Marks a cluster that was created with {@code initialSnapshot}, so that a sync which drops the field cannot start it empty. */
    String STARTS_FROM_SNAPSHOT = "slipway.dev/starts-from-snapshot";

    /** @param environment the text of the first member's restore.env; empty for a cluster that starts with no data */
    record Seed(@Nullable Verdict waiting, String environment) {}

    /** While present, nothing is changed. */
    default Optional<Verdict> halt(EtcdCluster cluster) {
        return Optional.empty();
    }

    /** Asked only while the cluster has no ID. */
    default Seed seed(EtcdCluster cluster) {
        return new Seed(null, "");
    }

    /**
     * @param source null when no member can give a snapshot
     * @param rollId names what the members are to be rolled to; null while none is out of date
     */
    default Backups.Report tend(EtcdCluster cluster, @Nullable Source source, @Nullable String rollId) {
        return new Backups.Report(null, Optional.empty(), Rest.SETTLED);
    }

    /** Deletion protection holds these too. */
    default List<String> secretsInUse(EtcdCluster cluster) {
        return List.of();
    }
}
