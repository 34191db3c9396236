package dev.slipway.cloud;

/** One way to buy an instance. */
public record Placement(String zone, String subnet, String instanceType, boolean spot) {
    @Override
    public String toString() {
        return (spot ? "spot " : "") + instanceType + " in " + zone;
    }
}
