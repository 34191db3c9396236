package dev.slipway.etcd.client;

import org.jspecify.annotations.Nullable;

public interface EtcdDialer {
    /**
     * Does not block: the connection is made by the first call.
     *
     * @param tls null for a plain {@code http} URL
     */
    EtcdClient dial(String url, @Nullable ClientTls tls);
}
