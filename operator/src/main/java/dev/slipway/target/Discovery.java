package dev.slipway.target;

public interface Discovery {
    /** @throws InvalidInputException naming the flag to set when the cluster does not say */
    ClusterInfo info();
}
