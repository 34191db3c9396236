package dev.slipway.lab.simulated;

/** User data that no kubelet could start from. Trying again would not help. */
final class BootFailure extends Exception {
    private static final long serialVersionUID = 1;

    BootFailure(String message) {
        super(message);
    }
}
