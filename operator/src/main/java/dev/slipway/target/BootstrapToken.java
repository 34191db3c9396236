package dev.slipway.target;

/** A Kubernetes bootstrap token. */
public record BootstrapToken(String id, String secret) {
    public static String username(String id) {
        return "system:bootstrap:" + id;
    }

    public String bearer() {
        return id + "." + secret;
    }

    @Override
    public String toString() {
        return "token " + id;
    }
}
