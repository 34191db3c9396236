package dev.slipway.etcd;

import dev.slipway.api.EtcdClusterSpec;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Problem;
import dev.slipway.etcd.backup.BackupRules;
import dev.slipway.nodeclass.Drafts;
import java.util.ArrayList;
import java.util.List;

/** What can be found wrong with an EtcdCluster or EtcdMember without asking any cluster or cloud. */
public final class EtcdRules {
    private static final String SEAT_NAME = "[a-z0-9]([-a-z0-9]{0,55}[a-z0-9])?";

    private EtcdRules() {}

    /** @throws InvalidInputException for a name that an EtcdMember which is to have a Machine cannot have */
    public static void requireSeatName(String name) {
        if (!name.matches(SEAT_NAME)) {
            throw new InvalidInputException(
                    "metadata.name", "goes into host names: use up to 57 letters, digits and hyphens");
        }
    }

    public static List<Problem> check(EtcdClusterSpec cluster) {
        List<Problem> problems = new ArrayList<>();
        if (cluster.mode() != EtcdClusterSpec.Membership.EXTERNAL) {
            Drafts.unsupported(Blueprint.machineSpec(cluster, null), Blueprint.TEMPLATE)
                    .ifPresent(problems::add);
            cluster.args().forEach((name, value) -> problems.addAll(refusalsOf(() -> EtcdBoot.checked(name, value))));
        }
        if (cluster.backup() != null) {
            problems.addAll(BackupRules.check(cluster.backup()));
        }
        return problems;
    }

    private static List<Problem> refusalsOf(Runnable check) {
        try {
            check.run();
            return List.of();
        } catch (InvalidInputException e) {
            return e.problems();
        }
    }
}
