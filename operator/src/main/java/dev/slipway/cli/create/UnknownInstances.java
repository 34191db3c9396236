package dev.slipway.cli.create;

import dev.slipway.api.Host;
import dev.slipway.api.HostsSpec;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.cli.CommandException;
import dev.slipway.cli.Providers;
import dev.slipway.cli.local.LocalFlags;
import dev.slipway.cli.local.StateDirectory;
import dev.slipway.cli.manifest.ReadOnlyObjects;
import dev.slipway.cli.plan.ManifestOverlay;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.CloudSecret;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.cloud.hosts.ClaimRecord;
import dev.slipway.cloud.hosts.ServerCommands;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.machine.record.LaunchId;
import dev.slipway.machine.record.LaunchRecord;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the installation's instances that were not launched from this state directory: another create's, perhaps. */
record UnknownInstances(ManifestOverlay files, StateDirectory state, LocalFlags local) {

    /** Returns their Machines' names. It throws if a cloud or a Host does not answer, since that proves nothing. */
    Set<String> find() {
        ConfigObjects secrets = files.over(new ReadOnlyObjects(key -> Optional.empty(), key -> Optional.empty()));
        Clouds clouds = new Clouds(
                local.providers().endpoints().providers(List.of(), local.route()),
                state.installation(),
                InstantSource.system(),
                (name, threads) -> Runnable::run,
                secrets::secret);
        Set<ConnectionConfig> listed = new HashSet<>();
        Set<String> unknown = new TreeSet<>();
        for (NodeClass nodeClass : files.objects(NodeClass.class)) {
            ConnectionConfig config = clouds.connectionConfig(Key.of(nodeClass).namespace(), nodeClass.getSpec())
                    .orElseThrow();
            HostsSpec hosts = nodeClass.getSpec().hosts();
            Stream<Identity> running = hosts != null
                    ? onHosts(hosts, config, secrets)
                    : listed.add(config) ? inCloud(clouds.connectionFor(config).api()) : Stream.empty();
            running.filter(identity -> identity.installation().equals(state.installation()) && !isKnown(identity))
                    .forEach(identity -> unknown.add(identity.machine().name()));
        }
        return unknown;
    }

    private Stream<Identity> inCloud(CloudApi cloud) {
        return cloud.list(state.installation()).stream()
                .filter(instance -> !instance.state().isEnding())
                .map(Instance::identity)
                .flatMap(Stream::ofNullable);
    }

    /** A Host's manifest has no claim, so only its server knows. */
    private Stream<Identity> onHosts(HostsSpec hosts, ConnectionConfig config, ConfigObjects secrets) {
        Key name = config.secret().orElseThrow();
        var shells = Providers.logins(local.route())
                .with(CloudSecret.of(secrets.secret(name)
                        .orElseThrow(() -> new CommandException("the files have no Secret " + name + "; add it"))));
        return files.objects(Host.class).parallelStream()
                .filter(host -> Key.of(host).namespace().equals(name.namespace()) && hosts.selects(host))
                .flatMap(host -> Stream.ofNullable(new ServerCommands(shells.apply(host.getSpec()))
                                .inspect()
                                .claim())
                        .map(claim -> ClaimRecord.from(claim, host, "").identity()))
                .toList()
                .stream();
    }

    private boolean isKnown(Identity identity) {
        return state.objects()
                .get(Machine.class, identity.machine())
                .flatMap(LaunchRecord::readable)
                .filter(launch -> launch.launchId()
                        .series()
                        .equals(LaunchId.parse(identity.launchId()).series()))
                .isPresent();
    }
}
