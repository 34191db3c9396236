package dev.slipway.cloud;

/** How to reach one region of one cloud. It is stored on the Machine, so that deletion needs no NodeClass. */
public record Connection(String cloud, String region) {
    @Override
    public String toString() {
        return cloud + "/" + region;
    }
}
