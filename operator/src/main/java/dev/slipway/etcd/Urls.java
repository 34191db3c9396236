package dev.slipway.etcd;

/** Where a member listens. */
final class Urls {
    static final int CLIENT_PORT = 2379;
    static final int PEER_PORT = 2380;
    static final int METRICS_PORT = 2381;

    private Urls() {}

    static String client(String address) {
        return "https://" + host(address) + ":" + CLIENT_PORT;
    }

    static String peer(String address) {
        return "https://" + host(address) + ":" + PEER_PORT;
    }

    static String metrics(String address) {
        return "http://" + host(address) + ":" + METRICS_PORT;
    }

    static String clientBeside(String peerUrl) {
        return client(address(peerUrl));
    }

    static String address(String url) {
        return url.replaceAll("^https://|:[0-9]+$|[\\[\\]]", "");
    }

    private static String host(String address) {
        return address.contains(":") ? "[" + address + "]" : address;
    }
}
