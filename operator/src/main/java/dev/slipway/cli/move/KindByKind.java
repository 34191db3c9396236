package dev.slipway.cli.move;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Works on several objects of one kind at once, because nothing is repaired while thousands of Machines are copied. */
final class KindByKind {
    private static final int AT_ONCE = 8;

    private KindByKind() {}

    /** Finishes one kind before it begins the next in the list. When it returns or throws, no work is running. */
    static void forEach(List<HasMetadata> objects, Consumer<HasMetadata> work) {
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        AtomicBoolean failed = new AtomicBoolean();
        List<CompletableFuture<?>> running = new ArrayList<>();
        try {
            String kind = "";
            for (HasMetadata object : objects) {
                if (!object.getKind().equals(kind)) {
                    await(running);
                    kind = object.getKind();
                }
                Runnable unlessFailed = () -> {
                    if (!failed.get()) {
                        work.accept(object);
                    }
                };
                running.add(CompletableFuture.runAsync(unlessFailed, threads)
                        .whenComplete((unused, failure) -> failed.compareAndSet(false, failure != null)));
            }
            await(running);
        } finally {
            threads.shutdown();
        }
    }

    private static void await(List<CompletableFuture<?>> running) {
        try {
            CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
        running.clear();
    }
}
