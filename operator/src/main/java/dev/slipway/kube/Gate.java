package dev.slipway.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.concurrent.Executor;

/** Keeps the operator from acting in a namespace that is held. Whatever changes a machine or a bucket goes through it. */
public interface Gate {
    Gate OPEN = new Gate() {
        @Override
        public boolean isOpen(String namespace) {
            return true;
        }

        @Override
        public boolean isAnyOpen() {
            return true;
        }

        @Override
        public boolean run(String namespace, Runnable work) {
            work.run();
            return true;
        }

        @Override
        public Controller guard(Store<? extends HasMetadata> store, Controller controller) {
            return controller;
        }

        @Override
        public Executor track(Executor executor) {
            return executor;
        }
    };

    /** The answer may be out of date at once, so never act on it: use {@link #run}. */
    boolean isOpen(String namespace);

    boolean isAnyOpen();

    /**
     * Does the work on this thread unless the namespace is held, and returns whether it did. No hold is acknowledged until
     * the work has ended, with all that it gave to a {@link #track tracked} executor.
     */
    boolean run(String namespace, Runnable work);

    /** Puts each reconcile through {@link #run}, and wakes the store's objects when a hold ends. */
    Controller guard(Store<? extends HasMetadata> store, Controller controller);

    /** Counts each task as part of the work that submitted it. */
    Executor track(Executor executor);
}
