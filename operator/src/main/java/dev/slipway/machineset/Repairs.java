package dev.slipway.machineset;

import dev.slipway.api.RepairSpec;
import dev.slipway.api.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Judges a pool's health: which node is due for what, and when too many are ill to trust the diagnosis. */
final class Repairs {
    /** A node that falls ill again within this time has had its one reboot. */
    private static final Duration REBOOT_COUNTS_FOR = Duration.ofDays(1);

    private static final Duration YOUTH = Duration.ofHours(1);

    enum Remedy {
        NONE,
        REBOOT,
        /** It has been rebooted, and may yet recover. */
        AWAIT,
        REPLACE
    }

    private Repairs() {}

    static Remedy remedy(Member member, Pool pool) {
        Member.Ailment ailment = member.ailment();
        if (!member.isLive() || member.isFailed()) {
            return Remedy.NONE;
        }
        if (ailment == null) {
            return member.has(Member.Trait.REBOOTING) ? Remedy.AWAIT : Remedy.NONE;
        }
        RepairSpec repair = pool.spec().repairing();
        Instant rebootedAt = member.rebootedAt();
        boolean rebooted = rebootedAt != null && pool.now().isBefore(rebootedAt.plus(REBOOT_COUNTS_FOR));
        if (rebootedAt != null
                && rebooted
                && pool.now().isBefore(pool.observedFrom(rebootedAt).plus(repair.rebootWithin()))) {
            return Remedy.AWAIT;
        }
        if (Boolean.FALSE.equals(repair.enabled())
                || member.has(Member.Trait.DO_NOT_DISRUPT)
                || pool.now().isBefore(pool.observedFrom(ailment.since()).plus(ailment.patience()))) {
            return Remedy.NONE;
        }
        return rebooted || repair.rebootWithin().isZero() ? Remedy.REPLACE : Remedy.REBOOT;
    }

    /** Such a machine was probably never sound, so its like should not be made again at full speed. */
    static boolean isFailingYoung(Member member, Pool pool) {
        return remedy(member, pool) == Remedy.REPLACE
                && pool.now().isBefore(member.createdAt().plus(YOUTH));
    }

    /** Present when so many nodes look unhealthy that the observer is the likelier culprit. */
    static Optional<Verdict> epidemic(Pool pool) {
        List<Member> live = pool.live();
        int ill = (int) live.stream().filter(member -> member.ailment() != null).count();
        int limit = pool.spec().repairing().mostUnhealthy(live.size());
        if (ill > limit) {
            return Optional.of(frozen(ill + " of the pool's " + live.size()
                    + " nodes are unhealthy, and spec.repair.maxUnhealthy allows " + limit));
        }
        Pool.Census others = pool.elsewhere();
        int all = live.size() + others.machines();
        int allIll = ill + others.unhealthy();
        return others.unhealthy() > 0
                        && allIll
                                > Math.max(
                                        RepairSpec.DEFAULTS.mostUnhealthy(all),
                                        pool.spec().repairing().mostUnhealthy(all))
                ? Optional.of(frozen(allIll + " of all " + all + " workers, in this pool and others, are unhealthy"))
                : Optional.empty();
    }

    private static Verdict frozen(String count) {
        return Verdict.stalled(
                "TooManyUnhealthy",
                count
                        + ", so nothing is rebooted or replaced; check the network and the control plane, or raise spec.repair.maxUnhealthy");
    }
}
