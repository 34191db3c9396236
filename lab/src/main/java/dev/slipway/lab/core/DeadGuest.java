package dev.slipway.lab.core;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A guest whose kernel panics. */
final class DeadGuest implements Guest {
    @Override
    public void powerOn(Runnable onShutdown) {}

    @Override
    public void powerOff(Runnable whenOff) {
        whenOff.run();
    }

    @Override
    public void destroy(Runnable whenGone) {
        whenGone.run();
    }

    @Override
    public void reboot() {}

    @Override
    public void faultsChanged() {}

    @Override
    public byte[] console() {
        return "[    1.204816] Kernel panic - not syncing: VFS: Unable to mount root fs on unknown-block(0,0)\n"
                .getBytes(UTF_8);
    }
}
