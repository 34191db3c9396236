package dev.slipway.etcd.backup;

import dev.slipway.cloud.ObjectStore;
import java.util.List;

/**
 * The member to take a snapshot from.
 *
 * @param revision as last seen, before any snapshot begins
 * @param quorum whether the member is in touch with one
 * @param keySecretNames the Secrets that the data is of no use without
 */
public record Source(
        String clusterID,
        String etcdVersion,
        long revision,
        boolean quorum,
        ObjectStore.Writing snapshot,
        List<String> keySecretNames) {}
