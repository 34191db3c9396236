package dev.slipway.machineset;

import dev.slipway.api.Formats;
import dev.slipway.api.MachineSetSpec;
import dev.slipway.api.Verdict;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of one MachineSet.
 *
 * @param lowered by how much replicas has fallen since the last scale-in was finished
 * @param wanted the ID of the revision that the machines should have; null when the class cannot say
 * @param zones where a new machine of the wanted or the last good revision may go, by the revision's ID
 * @param hold why no healthy machine may be replaced now, windows aside
 * @param elsewhere the health of the workers outside this pool; nobody while all of them are well
 * @param watchedSince since when this process has seen the pool's health without a break
 * @param launchedSince since when no Machine of the wanted revision has been waiting for its instance
 * @param operatorIsCornered whether the operator's pod would find no other node
 */
record Pool(
        MachineSetSpec spec,
        int replicas,
        int lowered,
        SetState state,
        List<Member> members,
        int nextIndex,
        @Nullable String wanted,
        Function<String, List<String>> zones,
        @Nullable Verdict hold,
        Census elsewhere,
        Instant watchedSince,
        Instant launchedSince,
        boolean operatorIsCornered,
        Instant now) {

    record Census(int machines, int unhealthy) {
        static final Census NOBODY = new Census(0, 0);
    }

    List<Member> live() {
        return members.stream().filter(Member::isLive).toList();
    }

    int surge() {
        return spec.rolling().surge(replicas);
    }

    int unavailable() {
        return spec.rolling().unavailable(replicas);
    }

    /** The most that one pass creates or deletes, so that no pass is long and a bad launch is not made by the thousand. */
    int batch() {
        return Math.max(100, Math.max(replicas, members.size()) / 10);
    }

    Predicate<Member> available() {
        Instant latest = now.minus(spec.rolling().readyFor());
        return member -> member.readySince() != null && !member.readySince().isAfter(latest);
    }

    Predicate<Member> expired() {
        String maxAge = spec.disrupting().maxAge();
        Instant oldest = maxAge == null ? Instant.MIN : now.minus(Formats.duration(maxAge));
        return member -> member.createdAt().isBefore(oldest) || member.has(Member.Trait.OLD_CA);
    }

    Predicate<Member> misplaced() {
        List<String> chosen = spec.chosenZones();
        return member -> !chosen.isEmpty() && !chosen.contains(member.zone());
    }

    /** Time spent waiting for the cloud to launch does not count against {@code progressTimeout}. */
    Instant progressFrom(Member member) {
        return observedFrom(Collections.max(List.of(member.createdAt(), launchedSince)));
    }

    /** An older observation may be from before an outage that hid the node's recovery. */
    Instant observedFrom(Instant time) {
        return time.isAfter(watchedSince) ? time : watchedSince;
    }
}
