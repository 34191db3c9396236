package dev.slipway.cli.recover;

import dev.slipway.api.Address;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.Placement;
import dev.slipway.cloud.inventory.UnclaimedInstances;
import dev.slipway.etcd.backup.BackupSource;
import dev.slipway.etcd.client.EtcdClient;
import dev.slipway.etcd.plan.Urls;
import dev.slipway.etcd.survey.Probe;
import dev.slipway.etcd.survey.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is left of the control plane, by the cloud's listing and the members' own answers.
 *
 * @param members one for each instance that is not terminated
 * @param voters how many the backup of the objects knows of
 */
record OldMembers(List<Member> members, int voters) {
    /** @param probe null if the instance is off */
    record Member(Instance instance, @Nullable Probe probe) {
        String machine() {
            return UnclaimedInstances.machineOf(instance);
        }

        Optional<EtcdClient.Status> status() {
            return Optional.ofNullable(probe).map(Probe::status);
        }

        boolean isSilent() {
            return probe != null && probe.status() == null;
        }

        String describe() {
            String state = probe == null
                    ? "stopped"
                    : status().map(status -> "etcd answers at revision " + status.revision()
                                    + (probe.members() == null ? ", without" : ", with") + " a quorum")
                            .orElse("running, but etcd gives no answer (" + probe.error() + ")");
            return machine() + " (" + instance.id() + "): " + state;
        }
    }

    static OldMembers probe(List<Instance> instances, int voters, Function<String, EtcdClient> dial) {
        List<CompletableFuture<Member>> members = instances.stream()
                .map(instance -> CompletableFuture.supplyAsync(
                        () -> new Member(instance, probe(instance, dial)), task -> new Thread(task).start()))
                .toList();
        return new OldMembers(members.stream().map(CompletableFuture::join).toList(), voters);
    }

    private static @Nullable Probe probe(Instance instance, Function<String, EtcdClient> dial) {
        if (instance.state() == Instance.State.STOPPED || instance.state() == Instance.State.INCOMPLETE) {
            return null;
        }
        String url = addressOf(instance).map(Urls::client).orElse(null);
        if (url == null) {
            return Probe.failed("", "it has no address");
        }
        try (EtcdClient client = dial.apply(url)) {
            return Probe.of(client, url);
        }
    }

    static Optional<String> addressOf(Instance instance) {
        return instance.addresses().stream()
                .filter(address -> address.type().equals("InternalIP"))
                .map(Address::address)
                .findFirst();
    }

    /** An abandoned recovery leaves members of two clusters, and the restored one has the higher revision. */
    Survey survey() {
        String clusterId = members.stream()
                .flatMap(member -> member.status().stream())
                .max(Comparator.comparingLong(EtcdClient.Status::revision))
                .map(EtcdClient.Status::clusterId)
                .orElse(null);
        return new Survey(
                clusterId,
                members.stream()
                        .flatMap(member -> Stream.ofNullable(member.probe()))
                        .toList());
    }

    List<Instance> instances() {
        return members.stream().map(Member::instance).toList();
    }

    boolean hasQuorum() {
        return members.stream()
                .anyMatch(member -> member.probe() != null && member.probe().members() != null);
    }

    /** From the wrong network, a healthy cluster looks just like one whose members have all crashed. */
    boolean mayHaveHiddenQuorum() {
        return members.stream().filter(Member::isSilent).count() > voters / 2;
    }

    Optional<String> machineAt(BackupSource source) {
        return members.stream()
                .filter(member -> member.probe() != null && member.probe().url().equals(source.url()))
                .map(Member::machine)
                .findFirst();
    }

    boolean areAllOff() {
        return members.stream().allMatch(member -> member.probe() == null);
    }

    /** Says why the cluster may still be at work, so that a restore would throw away its writes. */
    Optional<String> whyItMayRun() {
        if (hasQuorum()) {
            return Optional.of("etcd has a quorum, so nothing was restored. The cluster's own operator replaces lost"
                    + " machines. If the data is bad, no API server works, or an earlier recovery was abandoned, add "
                    + RecoverFlags.EVEN_IF_RUNNING);
        }
        if (!mayHaveHiddenQuorum()) {
            return Optional.empty();
        }
        List<String> hosts = silentHosts();
        return Optional.of("enough instances run to have a quorum, and this computer gets no answer from them, so the"
                + " cluster may be well. Check that you can reach their port " + Urls.CLIENT_PORT
                + ", or add --jump-host. "
                + (hosts.isEmpty() ? "" : "If their servers are gone, add --give-up " + String.join(",", hosts) + ". ")
                + "If etcd really is broken on them, add " + RecoverFlags.EVEN_IF_RUNNING);
    }

    private List<String> silentHosts() {
        return members.stream()
                .filter(Member::isSilent)
                .map(member -> member.instance().placement())
                .filter(Placement::namesAServer)
                .map(Placement::subnet)
                .toList();
    }

    String describe() {
        return members.stream().map(member -> "\n  " + member.describe()).collect(Collectors.joining());
    }
}
