package dev.slipway.kube.hold;

import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Counts the work in flight for one namespace, and admits new work only while it is open. It begins closed. */
final class Activity {
    private static final ThreadLocal<@Nullable Activity> CURRENT = new ThreadLocal<>();

    private boolean open;
    private int inFlight;

    synchronized void setOpen(boolean now) {
        open = now;
    }

    synchronized boolean isOpen() {
        return open;
    }

    /** Once this is true it stays so until the next opening, because only work in flight can add to the count. */
    synchronized boolean hasStopped() {
        return !open && inFlight == 0;
    }

    /** @param evenIfClosed is asked under the lock, so its answer cannot be overtaken by {@link #hasStopped} */
    boolean run(BooleanSupplier evenIfClosed, Runnable work) {
        synchronized (this) {
            if (!open && !evenIfClosed.getAsBoolean()) {
                return false;
            }
            inFlight++;
        }
        finish(work);
        return true;
    }

    /** Executors are shared between namespaces, so a task belongs to the work whose thread submits it. */
    static Executor track(Executor executor) {
        return task -> {
            Activity activity = CURRENT.get();
            if (activity == null) {
                executor.execute(task);
                return;
            }
            activity.add(1);
            boolean accepted = false;
            try {
                executor.execute(() -> activity.finish(task));
                accepted = true;
            } finally {
                activity.add(accepted ? 0 : -1);
            }
        };
    }

    private void finish(Runnable counted) {
        Activity outer = CURRENT.get();
        CURRENT.set(this);
        try {
            counted.run();
        } finally {
            CURRENT.set(outer);
            add(-1);
        }
    }

    private synchronized void add(int count) {
        inFlight += count;
    }
}
