package dev.slipway.cli.recover;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.EtcdCluster;
import dev.slipway.api.Key;
import dev.slipway.cli.CommandException;
import dev.slipway.cloud.storage.StorageException;
import dev.slipway.etcd.EtcdCa;
import dev.slipway.etcd.backup.Archive;
import dev.slipway.etcd.backup.BackupException;
import dev.slipway.etcd.backup.BackupSource;
import dev.slipway.etcd.backup.Backups;
import dev.slipway.etcd.backup.Lineage;
import dev.slipway.etcd.backup.Manifest;
import dev.slipway.etcd.client.ClientTls;
import dev.slipway.etcd.client.EtcdException;
import dev.slipway.etcd.client.GrpcEtcd;
import dev.slipway.etcd.plan.Ledger;
import dev.slipway.etcd.survey.BackupSources;
import dev.slipway.kube.SecretTexts;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.route.Route;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks the old members how they are, and saves their data, with no controller acting on them. */
record Survivors(LocalCopy copy, CloudInstances instances, Route route, InstantSource clock) {
    OldMembers look() {
        EtcdCluster etcd = copy.etcd();
        int voters = Ledger.of(etcd).map(ledger -> ledger.voters().size()).orElse(0);
        ClientTls tls = clientTls(etcd);
        return OldMembers.probe(
                instances.of(etcd),
                Math.min(voters, etcd.getSpec().replicasOrDefault()),
                url -> new GrpcEtcd(url, tls, route));
    }

    Optional<BackupSource> best(OldMembers members) {
        EtcdCluster etcd = copy.etcd();
        return Optional.ofNullable(BackupSources.choose(
                members.survey(),
                null,
                url -> new GrpcEtcd(url, clientTls(etcd), route),
                etcd.keySecrets().stream().map(Key::name).toList()));
    }

    Manifest save(BackupSource source, Archive archive, String installation) {
        Key key = copy.cluster();
        try {
            return Backups.takeNow(
                    archive,
                    new Lineage(installation, key.namespace(), key.name(), source.clusterID()),
                    requireNonNull(copy.etcd().getSpec().backup()),
                    source,
                    copy.objects(),
                    clock);
        } catch (BackupException | EtcdException | StorageException e) {
            throw new CommandException("the survivor's data could not be saved, so nothing was changed: "
                    + e.getMessage() + ". To go on without it, add --skip-backup");
        }
    }

    private ClientTls clientTls(EtcdCluster etcd) {
        Instant now = clock.instant();
        Map<String, String> texts = SecretTexts.of(copy.secret(etcd.caSecret()));
        CertificateAuthority authority = CertificateAuthority.read(
                new CertificateAuthority.Pair(texts.getOrDefault("tls.crt", ""), texts.getOrDefault(EtcdCa.KEY, "")),
                now);
        CertificateAuthority.Pair own =
                authority.issue(new CertificateAuthority.Leaf("slipway", List.of(), now, now.plus(Duration.ofDays(1))));
        return new ClientTls(authority.certificate(), own.certificate(), own.key());
    }
}
