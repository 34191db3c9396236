package dev.slipway.target;

import java.util.concurrent.Executor;

/** Opens connections to clusters. Its methods, and its connections', block. */
public interface Connector {
    /** Returns once the caches are full. */
    Session open(Kubeconfig kubeconfig, Overrides overrides, Executor lane);

    interface Session {
        Target target();

        /**
         * Proves that the API server and its etcd answer now.
         *
         * @throws StaleException when they do, but the caches cannot be trusted
         */
        ClusterInfo check();

        void close();
    }
}
