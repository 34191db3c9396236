package dev.slipway.etcd;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.client.EtcdClient;
import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.etcd.client.EtcdClient.Status;
import dev.slipway.etcd.client.EtcdException;
import dev.slipway.etcd.plan.Compaction;
import dev.slipway.etcd.plan.EtcdStep;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.plan.MemberMachine;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes room when the etcd that holds the operator's own objects is full. The planner cannot: it needs the leader's Lease and
 * the ledger, and nothing can be written. So every replica does this, also under a hold. It changes no membership and loses
 * only history, so replicas that overlap cost no more than a longer pause in a cluster that takes no writes anyway.
 */
public final class FullHomeEtcd {
    private static final Logger log = LoggerFactory.getLogger(FullHomeEtcd.class);
    private static final double ROOM_BELOW = 0.9;
    private static final Duration BETWEEN_TRIES = Duration.ofMinutes(10);

    private final EtcdContext context;
    private final Map<String, Attempt> attempts = new HashMap<>();
    private EtcdCa.@Nullable Keys keys;

    private record Attempt(long revision, Instant at) {}

    public FullHomeEtcd(EtcdContext context) {
        this.context = context;
    }

    /** Call this every half minute or so, from one thread. It may block for minutes. */
    public void check() {
        EtcdCluster cluster = context.revisionResolver()
                .targets()
                .home()
                .flatMap(context.clusters()::get)
                .filter(found -> !Names.isSet(found, Names.PAUSED))
                .orElse(null);
        Ledger ledger = cluster == null ? null : Ledger.of(cluster).orElse(null);
        if (cluster == null || ledger == null) {
            return;
        }
        ClientTls tls = credentials(cluster);
        for (Ledger.Entry voter : ledger.voters()) {
            try (EtcdClient etcd = context.dialer().dial(voter.clientUrl(), tls)) {
                if (isMember(etcd.status(), ledger, voter)) {
                    List<Alarm> alarms = etcd.alarms();
                    if (alarms.isEmpty()) {
                        attempts.clear();
                    } else if (alarms.stream().allMatch(alarm -> alarm.kind() == Alarm.Kind.NOSPACE)
                            && makeRoom(cluster, ledger, tls)) {
                        alarms.forEach(etcd::disarm);
                        log.warn("The operator's own etcd has room again, and takes writes");
                    }
                    return;
                }
            } catch (EtcdException e) {
                log.debug("Could not ask {} for alarms: {}", voter.clientUrl(), e.getMessage());
            }
        }
    }

    /** A member that is down is left out, since only a cluster that takes writes can replace it. */
    private boolean makeRoom(EtcdCluster cluster, Ledger ledger, ClientTls tls) {
        List<String> full = new ArrayList<>();
        for (Ledger.Entry voter : ledger.voters()) {
            try (EtcdClient etcd = context.dialer().dial(voter.clientUrl(), tls)) {
                Status status = etcd.status();
                long quota = quotaOf(cluster, voter);
                if (isMember(status, ledger, voter) && status.databaseBytes() >= ROOM_BELOW * quota) {
                    full.add(voter.machine());
                    defragment(etcd, voter, status.revision(), quota);
                    if (etcd.status().databaseBytes() < ROOM_BELOW * quota) {
                        full.remove(voter.machine());
                    }
                }
            } catch (EtcdException e) {
                log.warn("Could not make room on Machine {}: {}", voter.machine(), e.getMessage());
            }
        }
        if (!full.isEmpty()) {
            log.error(
                    "The operator's own etcd is full on {}, and nothing can be written; delete objects that you can spare",
                    full);
        }
        return full.isEmpty();
    }

    /** Only a deletion raises the revision of a full cluster, and after one there may be more to free. */
    private void defragment(EtcdClient etcd, Ledger.Entry voter, long revision, long quota) {
        Instant now = context.clock().instant();
        Attempt last = attempts.get(voter.machine());
        if (last == null || last.revision() != revision || now.isAfter(last.at().plus(BETWEEN_TRIES))) {
            attempts.put(voter.machine(), new Attempt(revision, now));
            log.warn("The operator's own etcd is full; compacting and defragmenting Machine {}", voter.machine());
            EtcdActor.defragment(
                    etcd,
                    new EtcdStep.Defragment(voter.clientUrl(), voter.machine(), revision, Compaction.of(quota, true)));
        }
    }

    /** After a restore, another cluster with the same CA may answer at a member's address. */
    private static boolean isMember(Status status, Ledger ledger, Ledger.Entry voter) {
        return status.clusterId().equals(ledger.clusterID())
                && status.memberId().equals(voter.id());
    }

    private long quotaOf(EtcdCluster cluster, Ledger.Entry voter) {
        return context.machines()
                .get(Key.of(cluster).sibling(voter.machine()))
                .flatMap(machine -> Optional.ofNullable(
                        MemberMachine.of(machine, true, Instant.MAX).facts()))
                .map(MemberMachine.Facts::quotaBytes)
                .orElse(cluster.getSpec().quotaBytes());
    }

    private ClientTls credentials(EtcdCluster cluster) {
        Instant now = context.clock().instant();
        if (keys == null || !now.isBefore(keys.renewAt())) {
            keys = new EtcdCa(context).read(cluster, null, now);
        }
        return keys.tls();
    }
}
