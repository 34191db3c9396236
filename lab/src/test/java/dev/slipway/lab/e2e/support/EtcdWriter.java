package dev.slipway.lab.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.RangeRequest;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Writes a new key twenty times a second, as an application would: to the endpoints of the client Secret as it changes,
 * moving to the next when one fails. It remembers every write that etcd acknowledged.
 */
public final class EtcdWriter implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(50);

    /** Raft drops a write that arrives while leadership moves, and says nothing, so a client that cares retries soon. */
    private static final Duration PATIENCE = Duration.ofMillis(400);

    private final String prefix = "writer/" + UUID.randomUUID() + "/";
    private final EtcdClient client;
    private final Queue<String> acknowledged = new ConcurrentLinkedQueue<>();
    private final AtomicLong longestStall = new AtomicLong();
    private final Thread thread = new Thread(this::run, "etcd writer");
    private volatile boolean closed;

    EtcdWriter(EtcdClient client) {
        this.client = client;
        thread.setDaemon(true);
        thread.start();
        awaitProgress();
        takeLongestStall();
    }

    public void awaitProgress() {
        int before = acknowledged.size();
        Waits.eventually(
                () -> assertThat(acknowledged.size()).as("acknowledged writes").isGreaterThan(before + 3));
    }

    /** The longest time between two acknowledged writes since the last call, less the client's own pause. */
    public Duration takeLongestStall() {
        return Duration.ofNanos(longestStall.getAndSet(0));
    }

    /** @return how many writes it checked */
    public int assertNothingLost() {
        awaitProgress();
        Set<String> expected = new HashSet<>(acknowledged);
        RangeRequest all = RangeRequest.newBuilder()
                .setKey(ByteString.copyFromUtf8(prefix))
                .setRangeEnd(ByteString.copyFromUtf8(prefix + "~"))
                .setKeysOnly(true)
                .build();
        for (String endpoint : client.endpoints()) {
            Set<String> missing = new HashSet<>(expected);
            Waits.eventually(() -> assertThatCode(() -> client.keys(endpoint, Duration.ofSeconds(10))
                            .range(all)
                            .getKvsList()
                            .forEach(pair -> missing.remove(pair.getKey().toStringUtf8())))
                    .doesNotThrowAnyException());
            assertThat(missing)
                    .as("acknowledged writes that %s lacks", endpoint)
                    .isEmpty();
        }
        return expected.size();
    }

    @Override
    public void close() {
        closed = true;
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        client.close();
    }

    private void run() {
        long since = System.nanoTime();
        int failures = 0;
        for (long sequence = 0; !closed; sequence++) {
            List<String> endpoints = client.endpoints();
            String key = prefix + sequence;
            try {
                client.keys(endpoints.get(failures % endpoints.size()), PATIENCE)
                        .put(PutRequest.newBuilder()
                                .setKey(ByteString.copyFromUtf8(key))
                                .build());
                acknowledged.add(key);
                longestStall.accumulateAndGet(System.nanoTime() - since, Math::max);
                since = System.nanoTime() + PAUSE.toNanos();
            } catch (StatusRuntimeException e) {
                failures++;
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }
}
