package dev.slipway.etcd;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.cloud.Room;
import dev.slipway.etcd.plan.EtcdObservation;
import dev.slipway.etcd.plan.MemberSlot;
import dev.slipway.etcd.plan.RefusedCalls;
import dev.slipway.etcd.survey.Quorum;
import dev.slipway.etcd.survey.Survey;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What this process keeps for one cluster between reconciles. All of it is safe to lose. */
final class EtcdControllerState {
    /** Secrets and Services are not watched, so they are read again after this long. */
    private static final Duration RECHECK = Duration.ofMinutes(1);

    /** This many threads can probe seven members and a successor at once. */
    private static final int THREADS = 8;

    final String uid;
    final EtcdConnections connections;
    final RefusedCalls refusals = new RefusedCalls();
    final Map<String, EtcdObservation.Defragmented> defragmented = new HashMap<>();
    final Set<String> revisions = new HashSet<>();
    final Cache<Key, EtcdCa.Keys> recentKeys;
    final Cache<ClientEndpoints.Published, Instant> recentlyPublished;
    EtcdCa.@Nullable Keys lastKeys;

    @Nullable
    Instant clientCertificateExpiry;

    private final Map<String, Instant> downSince = new HashMap<>();
    private final Map<String, Instant> hostUsableSince = new HashMap<>();
    private final Supplier<Instant> attendedSince;
    private @Nullable Instant noQuorumSince;

    EtcdControllerState(EtcdCluster cluster, EtcdContext context) {
        Key key = Key.of(cluster);
        uid = cluster.getMetadata().getUid();
        attendedSince = context.attendedSince();
        var ticker = new Ticker() {
            @Override
            public long read() {
                return TimeUnit.MILLISECONDS.toNanos(context.clock().millis());
            }
        };
        var caches = CacheBuilder.newBuilder().expireAfterWrite(RECHECK).ticker(ticker);
        recentKeys = caches.build();
        recentlyPublished = caches.build();
        connections = new EtcdConnections(
                context.dialer(),
                context.executors().open("etcd " + key, THREADS),
                context.clock(),
                () -> context.clusters().wake(key));
    }

    /** Time without a visible quorum counts against no member, because the fault may be the operator's own. */
    EtcdObservation.ProcessMemory processMemory(Survey survey, List<MemberSlot> slots, Instant now) {
        Set<String> usable = slots.stream()
                .flatMap(slot -> Stream.ofNullable(slot.room()))
                .flatMap(Room::holders)
                .collect(Collectors.toSet());
        hostUsableSince.keySet().retainAll(usable);
        usable.forEach(machine -> hostUsableSince.putIfAbsent(machine, now));
        Set<String> down =
                Quorum.of(survey).down().stream().map(member -> member.id()).collect(Collectors.toSet());
        downSince.keySet().retainAll(down);
        down.forEach(id -> downSince.putIfAbsent(id, now));
        noQuorumSince =
                survey.hasQuorum() || survey.clusterId() == null ? null : requireNonNullElse(noQuorumSince, now);
        return new EtcdObservation.ProcessMemory(
                Map.copyOf(downSince),
                noQuorumSince,
                Map.copyOf(defragmented),
                Map.copyOf(hostUsableSince),
                attendedSince.get());
    }
}
