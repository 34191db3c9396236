package dev.slipway.lab.core;

import dev.slipway.lab.fault.ActiveFault;
import dev.slipway.lab.fault.FaultKind;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Moves one instance through its states and keeps its guest in step. */
final class Life {
    private static final Duration TRANSITION = Duration.ofMillis(200);
    private final Instance instance;
    private final Guest guest;
    private final Timers timers;
    private final Runnable onGone;
    private final CountDownLatch gone = new CountDownLatch(1);
    private boolean powerWanted;
    private boolean powered;
    private boolean destroying;

    Life(Instance instance, Guest guest, Timers timers, Runnable onGone) {
        this.instance = instance;
        this.guest = guest;
        this.timers = timers;
        this.onGone = onGone;
    }

    Instance instance() {
        return instance;
    }

    byte[] console() {
        return guest.console();
    }

    void comeUp() {
        timers.after(TRANSITION, this::run);
    }

    private synchronized void run() {
        if (instance.state() == State.PENDING) {
            instance.enter(State.RUNNING, null);
            powerWanted = true;
            advance();
        }
    }

    synchronized void start() {
        if (instance.state() == State.STOPPED) {
            instance.enter(State.PENDING, null);
            comeUp();
        }
    }

    synchronized void stop(Cause cause) {
        if (instance.state() == State.PENDING || instance.state() == State.RUNNING) {
            instance.enter(State.STOPPING, cause);
            powerWanted = false;
            powered = false;
            guest.powerOff(() -> timers.after(TRANSITION, () -> stopped(cause)));
        }
    }

    private synchronized void stopped(Cause cause) {
        if (instance.state() == State.STOPPING) {
            instance.enter(State.STOPPED, cause);
        }
    }

    synchronized void reboot() {
        instance.countReboot();
        if (powered && !destroying) {
            guest.reboot();
        }
    }

    synchronized void terminate(Cause cause) {
        if (!instance.state().isEnding()) {
            instance.enter(State.SHUTTING_DOWN, cause);
            advance();
        }
    }

    boolean awaitGone(Duration patience) throws InterruptedException {
        return gone.await(patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    void afflict(ActiveFault fault) {
        instance.afflict(fault);
        // The timer and the clock are not the same, so look a little after the fault's end.
        fault.fault().duration().ifPresent(time -> timers.after(time.plusMillis(20), this::advance));
        advance();
    }

    /** Does whatever a fault no longer holds back. */
    synchronized void advance() {
        if (destroying) {
            return;
        }
        if (instance.state() == State.SHUTTING_DOWN && !instance.suffers(FaultKind.SLOW_TERMINATE)) {
            destroying = true;
            guest.destroy(() -> timers.after(TRANSITION, this::terminated));
            return;
        }
        if (powerWanted && !powered && !instance.suffers(FaultKind.BOOT_DELAY)) {
            powered = true;
            guest.powerOn(() -> stop(Cause.GUEST_SHUTDOWN));
        }
        guest.faultsChanged();
    }

    private void terminated() {
        onGone.run();
        instance.enter(State.TERMINATED, instance.cause().orElse(Cause.REQUESTED));
        gone.countDown();
    }
}
