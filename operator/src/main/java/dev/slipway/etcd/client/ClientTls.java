package dev.slipway.etcd.client;

/** PEM texts. The key stays out of {@code toString}. */
public record ClientTls(String authority, String certificate, String key) {
    @Override
    public String toString() {
        return "a client certificate";
    }
}
