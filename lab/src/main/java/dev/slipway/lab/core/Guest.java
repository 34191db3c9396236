package dev.slipway.lab.core;

/** What runs inside an instance. No method but {@link #console} may block. */
public interface Guest {
    /** Boots. The callback runs if the guest later powers itself off. */
    void powerOn(Runnable onShutdown);

    /** Powers off and keeps the disks. */
    void powerOff(Runnable whenOff);

    void destroy(Runnable whenGone);

    void reboot();

    /** The faults that affect the instance may have changed. */
    void faultsChanged();

    byte[] console();
}
