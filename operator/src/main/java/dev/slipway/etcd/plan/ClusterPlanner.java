package dev.slipway.etcd.plan;

import java.util.Optional;

/**
 * Picks a cluster's next step. It guarantees that:
 *
 * <ul>
 *   <li>without a quorum's word on the membership, nothing at all is changed;
 *   <li>one change is under way at a time, it is in the ledger before etcd hears of it, and it is finished or withdrawn
 *       before the next is chosen;
 *   <li>a member joins as a learner, and no promotion or removal leaves fewer healthy voters than a majority;
 *   <li>an instance is let go only when a quorum has just said that its member is out.
 * </ul>
 */
public final class ClusterPlanner {
    private ClusterPlanner() {}

    public static Plan next(Situation seen) {
        Ledger ledger = seen.ledger();
        if (ledger.clusterID() == null) {
            return BootstrapPlanner.next(seen);
        }
        Optional<Rest> unauthorized = Refusals.unauthorized(seen);
        if (unauthorized.isPresent()) {
            return unauthorized.get();
        }
        if (!seen.survey().hasQuorum()) {
            return Diagnosis.noQuorum(seen);
        }
        if (!seen.survey().isConsistent()) {
            return Rest.waiting("Surveying", "waiting for the members to agree on who they are", Rest.AT_ONCE);
        }
        Ledger current = Roster.reconcile(seen);
        if (!current.equals(ledger)) {
            return new Step.Write(current, null);
        }
        Optional<Rest> freeze = Diagnosis.freeze(seen);
        if (freeze.isPresent()) {
            return freeze.get();
        }
        Optional<Step> chore = SeatPlanner.next(seen).or(() -> MachinePlanner.next(seen));
        if (chore.isPresent()) {
            return chore.get();
        }
        if (ledger.change() != null) {
            return ChangePlanner.next(seen, ledger.change());
        }
        return MembershipPlanner.next(seen)
                .or(() -> CarePlanner.next(seen))
                .<Plan>map(step -> step)
                .orElseGet(() -> Diagnosis.explain(seen));
    }
}
