package dev.slipway.cli.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

class ThreadsTest {
    private final Threads threads = new Threads();

    @Test
    void stoppingWaitsForWhatRunsAndStartsNothingMore() throws InterruptedException {
        Executor executor = threads.executor("test", 1);
        CountDownLatch running = new CountDownLatch(1);
        List<String> done = new CopyOnWriteArrayList<>();
        executor.execute(() -> {
            running.countDown();
            try {
                Thread.sleep(60_000);
            } catch (InterruptedException e) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(200));
                done.add("running");
            }
        });
        executor.execute(() -> done.add("queued"));
        running.await();

        threads.stop(Duration.ofMillis(50));

        assertThat(done).containsExactly("running");
        executor.execute(() -> done.add("late"));
        threads.repeat("test", Duration.ofMillis(1), () -> done.add("repeated"));
        await().during(Duration.ofMillis(200)).until(() -> done.size() == 1);
    }
}
