package dev.slipway.lab.e2e.laptop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Machine;
import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.TestCluster;
import java.util.List;

/** An age key, and the backups of one cluster that it opens. */
record BackupKey(String identity, String cluster) {
    static BackupKey forCluster(String cluster) {
        return new BackupKey(Dev.program(List.of("sh", "-c", "age-keygen 2>/dev/null")), cluster);
    }

    /** For a Cluster's spec. */
    String settings() {
        String recipient = identity.replaceFirst("(?s).*public key: (\\w+).*", "$1");
        return "etcd: {backup: {keyRecipients: [%s], s3: {bucket: backups, prefix: %s}}}".formatted(recipient, cluster);
    }

    String location() {
        return "s3://backups/" + cluster;
    }

    /** Gives the laptop key.txt, as an editor on Windows would save it. */
    Laptop giveTo(Laptop laptop) {
        laptop.write("key.txt", "\uFEFF" + identity.replace("\n", "\r\n"));
        return laptop;
    }

    /** Waits until the newest backup of the objects knows the instance of each of these Machines. */
    void awaitObjects(Laptop laptop, List<Machine> machines) {
        TestCluster.eventually(() -> assertThat(laptop.shell("""
                        rm -rf fetched
                        newest=$(slipway backup list %1$s | grep ^objects/ | tail -n 1 | cut -d ' ' -f 1)
                        slipway backup fetch %1$s "$newest" --identity key.txt --output fetched
                        grep '"nodeRef":{"name"' fetched/objects.json | grep -o '"providerID":"[^"]*'
                        rm -r fetched
                        """.formatted(location())))
                .contains(machines.stream()
                        .map(machine -> machine.getSpec().providerID())
                        .toList()));
    }
}
