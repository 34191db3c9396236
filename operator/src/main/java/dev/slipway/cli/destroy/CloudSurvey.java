package dev.slipway.cli.destroy;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.slipway.api.EndpointSpec;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.NodeClass;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cli.CommandException;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.connection.CloudConnection;
import dev.slipway.cloud.connection.Clouds;
import dev.slipway.kube.local.LocalObjects;
import dev.slipway.machine.MachineContext;
import dev.slipway.machine.record.LaunchRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks the clouds what is left of a cluster. A call that fails for a passing reason is repeated for a while. */
record CloudSurvey(Clouds clouds, LocalObjects objects) {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Set<CloudException.Kind> PASSING =
            Set.of(CloudException.Kind.THROTTLED, CloudException.Kind.UNKNOWN_OUTCOME, CloudException.Kind.IN_PROGRESS);

    record Found(Footprint.Account account, Instance instance) {
        Identity identity() {
            return requireNonNull(instance.identity());
        }
    }

    /**
     * @param footprint with the accounts and the backends that this survey came across
     * @param own the cluster's instances that are not terminated, or of which a part is left
     * @param others the installation's other instances
     * @param members the backends that are in the load balancer
     */
    record Result(Footprint footprint, List<Found> own, List<Found> others, List<Footprint.Backend> members) {}

    /** @throws CommandException if an account cannot be read, since that proves nothing */
    Result take(Footprint known) {
        Set<Footprint.Account> accounts =
                accounts(known).stream().map(this::identified).collect(Collectors.toSet());
        Map<String, Found> all = new TreeMap<>();
        for (Footprint.Account account : accounts) {
            call(account, api -> api.list(clouds.installation())).stream()
                    .filter(instance -> instance.identity() != null)
                    .map(instance -> new Found(account, instance))
                    .forEach(found -> all.putIfAbsent(
                            found.identity().machine() + " " + account.id() + " "
                                    + found.instance().id(),
                            found));
        }
        Map<Boolean, List<Found>> byOwnership = all.values().stream()
                .collect(Collectors.partitioningBy(found -> known.owns(found.instance())
                        || objects.get(Machine.class, found.identity().machine())
                                .isPresent()));
        List<Found> own = requireNonNull(byOwnership.get(true));
        Footprint footprint = known.with(accounts, backends(known, own));
        return new Result(
                footprint, existing(own), existing(requireNonNull(byOwnership.get(false))), members(footprint));
    }

    void remove(EndpointSpec endpoint, Footprint.Backend member) {
        call(member.account(), api -> {
            api.loadBalancer(endpoint).remove(member.instanceId());
            return true;
        });
    }

    /** A class that was checked and never resolved has launched nothing, and its credentials may well be wrong. */
    private Set<Footprint.Account> accounts(Footprint known) {
        Set<Footprint.Account> accounts = new HashSet<>(known.accounts());
        objects.list(Machine.class).forEach(machine -> accountOf(machine).ifPresent(accounts::add));
        for (NodeClass nodeClass : objects.list(NodeClass.class)) {
            ResolvedClass resolved = nodeClass.getStatus().resolved();
            if (resolved != null || nodeClass.getStatus().conditions().isEmpty()) {
                clouds.connectionConfig(Key.of(nodeClass).namespace(), nodeClass.getSpec())
                        .ifPresent(connection -> accounts.add(
                                new Footprint.Account(connection, resolved == null ? null : resolved.account())));
            }
        }
        return accounts;
    }

    private Optional<Footprint.Account> accountOf(Machine machine) {
        Optional<NodeClass> nodeClass = objects.get(NodeClass.class, MachineContext.classOf(machine));
        return LaunchRecord.ownedBy(machine, clouds)
                .map(launch -> new Footprint.Account(
                        clouds.withCurrentCredentials(launch.connection(), launch.account(), nodeClass),
                        launch.account()));
    }

    private Footprint.Account identified(Footprint.Account account) {
        return account.id() != null
                ? account
                : new Footprint.Account(account.connection(), call(account, CloudApi::account));
    }

    /** A load balancer can outlast an instance, so the recorded and the terminated ones count too. */
    private Set<Footprint.Backend> backends(Footprint footprint, List<Found> own) {
        Stream<Footprint.Backend> recorded = objects.list(Machine.class).stream()
                .flatMap(machine -> LaunchRecord.readable(machine)
                        .filter(launch -> launch.instance() != null && footprint.isControlPlane(launch.identity()))
                        .flatMap(launch ->
                                accountOf(machine).map(account -> new Footprint.Backend(account, launch.instanceId())))
                        .stream());
        Stream<Footprint.Backend> listed = own.stream()
                .filter(found -> footprint.isControlPlane(found.identity()))
                .map(found ->
                        new Footprint.Backend(found.account(), found.instance().id()));
        return Stream.concat(recorded, listed)
                .filter(backend -> footprint
                        .endpoint()
                        .cloud()
                        .equals(Optional.of(backend.account().connection().cloud())))
                .collect(Collectors.toSet());
    }

    private List<Footprint.Backend> members(Footprint footprint) {
        Map<String, Footprint.Backend> members = new TreeMap<>();
        footprint.backends().stream()
                .collect(Collectors.groupingBy(
                        Footprint.Backend::account,
                        Collectors.mapping(Footprint.Backend::instanceId, Collectors.toList())))
                .forEach((account, ids) -> call(
                                account,
                                api -> api.loadBalancer(footprint.endpoint()).read(ids))
                        .forEach((id, status) -> {
                            if (status.isMember()) {
                                members.put(id, new Footprint.Backend(account, id));
                            }
                        }));
        return List.copyOf(members.values());
    }

    private static List<Found> existing(List<Found> all) {
        return all.stream()
                .filter(found -> found.instance().state() != Instance.State.TERMINATED)
                .toList();
    }

    private <T> T call(Footprint.Account account, Function<CloudApi, T> request) {
        CloudConnection connection = clouds.connectionFor(account.connection());
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            try {
                return request.apply(account.id() == null ? connection.api() : connection.api(account.id()));
            } catch (CloudException e) {
                if (!PASSING.contains(e.kind()) || Instant.now().isAfter(deadline)) {
                    throw new CommandException("cannot use " + account.connection() + ": " + e.getMessage());
                }
                Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
            }
        }
    }
}
