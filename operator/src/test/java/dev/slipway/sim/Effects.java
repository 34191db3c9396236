package dev.slipway.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Counts the operator's writes and cloud changes, and can kill it just before or after a chosen one. */
public final class Effects {
    /** An Error, so that no controller catches it. */
    static final class Crash extends Error {
        private static final long serialVersionUID = 1L;
    }

    public final List<String> log = new ArrayList<>();

    /** Kills it after each effect that passes this. */
    public Predicate<String> crashesAfter = what -> false;

    private int moments;
    private int crashAt = -1;

    /** Each effect has two moments: before it, and after. */
    public void crashAt(int moment) {
        crashAt = moments + moment;
    }

    public boolean crashIsPending() {
        return crashAt >= moments;
    }

    <T> T perform(String what, Supplier<T> effect) {
        moment();
        log.add(what);
        T result = effect.get();
        moment();
        if (crashesAfter.test(what)) {
            throw new Crash();
        }
        return result;
    }

    void run(String what, Runnable effect) {
        perform(what, () -> {
            effect.run();
            return true;
        });
    }

    private void moment() {
        if (moments++ == crashAt) {
            throw new Crash();
        }
    }
}
