package dev.slipway.cli.operator;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.slipway.kube.Gate;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The operator's own threads. None keeps the process alive. */
public final class Threads {
    private static final Logger log = LoggerFactory.getLogger(Threads.class);

    private final Set<Thread> busy = ConcurrentHashMap.newKeySet();
    private final Gate gate;
    private volatile boolean stopped;

    public Threads() {
        this(Gate.OPEN);
    }

    Threads(Gate gate) {
        this.gate = gate;
    }

    public Executor executor(String name, int threads) {
        var pool = new ThreadPoolExecutor(
                threads, threads, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), daemons(name));
        pool.allowCoreThreadTimeOut(true);
        return gate.track(work -> pool.execute(() -> runUnlessStopped(work)));
    }

    public void repeat(String name, Duration pause, Runnable work) {
        var timer = new ScheduledThreadPoolExecutor(1, daemons(name));
        Runnable surviving = () -> {
            try {
                runUnlessStopped(work);
            } catch (RuntimeException e) {
                log.error("The {} thread failed, and will try again", name, e);
            }
            if (stopped) {
                timer.shutdown();
            }
        };
        var unused = timer.scheduleWithFixedDelay(surviving, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Starts no more work, and returns once none is running. What outlasts {@code grace} is interrupted. */
    public void stop(Duration grace) {
        stopped = true;
        long interruptAt = System.nanoTime() + grace.toNanos();
        while (!busy.isEmpty()) {
            if (System.nanoTime() - interruptAt >= 0) {
                busy.forEach(Thread::interrupt);
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
        }
    }

    /** A thread counts as busy before it reads the flag, so either it sees the stop or the stop sees it. */
    private void runUnlessStopped(Runnable work) {
        busy.add(Thread.currentThread());
        try {
            if (!stopped) {
                work.run();
            }
        } finally {
            busy.remove(Thread.currentThread());
        }
    }

    private static ThreadFactory daemons(String name) {
        return work -> {
            Thread thread = new Thread(work, name);
            thread.setDaemon(true);
            return thread;
        };
    }
}
