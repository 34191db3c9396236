package dev.slipway.etcd.plan;

import dev.slipway.api.Names;
import dev.slipway.api.Verdict;
import dev.slipway.etcd.client.EtcdClient.Alarm;
import dev.slipway.etcd.client.EtcdClient.Status;
import dev.slipway.etcd.survey.Statuses;
import java.util.Optional;

/** Says what is wrong with the members' databases, when nothing is being done about it. */
final class DatabaseDiagnosis {
    private DatabaseDiagnosis() {}

    static Optional<Verdict> alarm(Situation seen) {
        return corrupt(seen).or(() -> noSpace(seen));
    }

    /** The next try is ten minutes away, so one failure is a lasting one. */
    static Optional<Verdict> failedDefragmentation(Situation seen) {
        return seen.ledger().voters().stream()
                .filter(voter -> seen.survey().isHealthy(voter.id()))
                .filter(voter -> seen.isFull() || CarePlanner.isWasteful(seen, voter))
                .flatMap(voter ->
                        Optional.ofNullable(seen.recall().defragmented().get(voter.machine()))
                                .map(Situation.Defragmented::error)
                                .map(error -> Verdict.stalled(
                                        "DefragmentationFailed",
                                        "Machine " + voter.machine() + " could not be defragmented: " + error
                                                + ". Its disk needs room for a second copy of the database"))
                                .stream())
                .findFirst();
    }

    private static Optional<Verdict> corrupt(Situation seen) {
        if (seen.survey().alarms(Alarm.Kind.CORRUPT).isEmpty()) {
            return Optional.empty();
        }
        String outlook = Diagnosis.down(seen)
                .map(Verdict::message)
                .orElse("a member with other data than the majority's is not replaced while its Machine or EtcdMember"
                        + " has the annotation " + Names.PAUSED);
        return Optional.of(Verdict.stalled("Corrupt", "etcd refuses writes because of a corruption alarm: " + outlook));
    }

    /** Once the quota has been raised, what the roll waits for says more. */
    private static Optional<Verdict> noSpace(Situation seen) {
        if (!seen.isFull() || !seen.newcomers().isEmpty() || !seen.quorum().isWhole()) {
            return Optional.empty();
        }
        return CarePlanner.cramped(seen).stream()
                .filter(voter -> !Quotas.isRaised(seen, voter))
                .findFirst()
                .map(voter -> failedDefragmentation(seen).orElseGet(() -> noSpace(seen, voter)));
    }

    private static Verdict noSpace(Situation seen, Ledger.Entry voter) {
        Status status = seen.survey().status(voter.id()).orElseThrow();
        String cure = seen.hasApiServer(voter.machine())
                ? "Raise spec.quota, or delete objects"
                : "Raise spec.quota, or delete keys and then run etcdctl compact with the latest revision";
        return Verdict.stalled(
                "NoSpace",
                "etcd refuses writes: Machine " + voter.machine() + " holds " + Statuses.size(status.databaseBytes())
                        + " of its quota of " + Quotas.describe(Quotas.of(seen, voter)) + ". "
                        + (seen.isSendingSnapshot(voter) ? "It is defragmented once its backup has ended" : cure));
    }
}
