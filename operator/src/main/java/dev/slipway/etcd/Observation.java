package dev.slipway.etcd;

import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.plan.Situation;
import dev.slipway.pki.Authority;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link Situation}, with what acting on it and reporting it take. */
record Observation(
        Family family,
        Situation situation,
        Authority authority,
        Tenant.@Nullable Keyed tenant,
        Map<String, Blueprint> blueprints,
        String restoreEnvironment,
        Backups.Report backups) {}
