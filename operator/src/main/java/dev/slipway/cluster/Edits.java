package dev.slipway.cluster;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.ApiServerMark;
import dev.slipway.api.Cluster;
import dev.slipway.api.ClusterNetwork;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.Machine;
import dev.slipway.api.Problem;
import dev.slipway.api.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The edits that a running cluster cannot take. While one is refused, the cluster goes on as it last accepted. */
public final class Edits {
    /** Kubernetes supports a kubelet this many minor releases behind an API server. */
    private static final int OLDEST_KUBELET = 3;

    private Edits() {}

    /** @param machines all that name the cluster */
    public static Optional<Verdict> refusal(Cluster cluster, @Nullable EtcdCluster etcd, List<Machine> machines) {
        List<Problem> problems = new ArrayList<>(ClusterRules.check(cluster));
        if (etcd != null
                && etcd.getSpec().controlPlane() != null
                && etcd.getStatus().clusterID() != null) {
            problems.addAll(fixed(
                    etcd.getSpec().controlPlane().network(), cluster.getSpec().networking()));
        }
        return problems.isEmpty()
                ? skew(cluster.getSpec().release(), machines)
                        .map(why -> Verdict.stalled("VersionRefused", "spec.kubernetesVersion: " + why))
                : Optional.of(Verdict.stalled("InvalidSpec", Problem.describe(problems)));
    }

    /** A range of the other IP family may be added. */
    private static List<Problem> fixed(ClusterNetwork running, ClusterNetwork wanted) {
        List<Problem> problems = new ArrayList<>();
        if (!startsWith(wanted.serviceRanges(), running.serviceRanges())) {
            problems.add(inUse("serviceCIDRs", String.join(", ", running.serviceRanges())));
        }
        if (!startsWith(wanted.podCIDRs(), running.podCIDRs())) {
            problems.add(inUse("podCIDRs", String.join(", ", running.podCIDRs())));
        }
        if (!wanted.domain().equals(running.domain())) {
            problems.add(inUse("dnsDomain", running.domain()));
        }
        return problems;
    }

    private static boolean startsWith(List<String> list, List<String> start) {
        return Collections.indexOfSubList(list, start) == 0;
    }

    private static Problem inUse(String field, String value) {
        return new Problem("spec.network." + field, "is in use, and cannot change; put back " + value);
    }

    /** Only servers that have served count, so an upgrade whose first machine never came up can be taken back. */
    private static Optional<String> skew(KubernetesVersion wanted, List<Machine> machines) {
        List<KubernetesVersion> served = machines.stream()
                .flatMap(machine -> ApiServerMark.of(machine).stream())
                .map(ApiServerMark::version)
                .sorted()
                .toList();
        if (served.isEmpty()) {
            return Optional.empty();
        }
        KubernetesVersion oldest = served.get(0);
        KubernetesVersion newest = served.get(served.size() - 1);
        if (wanted.minor() < newest.minor()) {
            return Optional.of("an API server of " + newest + " has run, and what it stored may not open in " + wanted
                    + "; use a release of 1." + newest.minor());
        }
        if (wanted.minor() > oldest.minor() + 1) {
            return Optional.of("an API server runs " + oldest + ", and no minor release may be skipped; go to 1."
                    + (oldest.minor() + 1) + " first, and wait until the Cluster is Ready");
        }
        return machines.stream()
                .filter(machine ->
                        wanted.minor() > newest.minor() && machine.getStatus().kubernetesVersion() != null)
                .filter(machine -> KubernetesVersion.parse(
                                        requireNonNull(machine.getStatus().kubernetesVersion()))
                                .minor()
                        < wanted.minor() - OLDEST_KUBELET)
                .findFirst()
                .map(machine -> "Machine " + machine.getMetadata().getName() + " runs "
                        + machine.getStatus().kubernetesVersion() + ", and a kubelet may be at most " + OLDEST_KUBELET
                        + " minor releases behind; bring the workers to 1." + (wanted.minor() - OLDEST_KUBELET)
                        + " first");
    }
}
