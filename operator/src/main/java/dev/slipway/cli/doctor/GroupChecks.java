package dev.slipway.cli.doctor;

import dev.slipway.api.CapacityType;
import dev.slipway.api.EndpointSpec;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cloud.ConnectionConfig;
import dev.slipway.cloud.Instance;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.cloud.doctor.Firewall;
import dev.slipway.cloud.doctor.Peer;
import dev.slipway.cloud.doctor.Quota;
import dev.slipway.cluster.controlplane.VirtualIp;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks what each group of machines needs from its cloud: quota, open ports and a load balancer. */
final class GroupChecks {
    private final Report report;
    private final String installation;
    private final @Nullable Peer operator;
    private final Map<Key, InspectedClass> classes;
    private final Map<List<String>, QuotaUse> quotas = new HashMap<>();
    private final Map<Key, Firewall> firewalls = new HashMap<>();
    private final Map<ConnectionConfig, List<Instance>> instances = new HashMap<>();

    GroupChecks(Report report, String installation, @Nullable Peer operator, Map<Key, InspectedClass> classes) {
        this.report = report;
        this.installation = installation;
        this.operator = operator;
        this.classes = classes;
    }

    /** @param servers the URL that nodes are given for each existing Cluster, and under the empty key for the management cluster */
    void check(List<MachineGroup> groups, Map<Optional<Key>, String> servers) {
        for (MachineGroup group : groups) {
            InspectedClass inspected = classes.get(group.nodeClass());
            if (inspected == null) {
                continue;
            }
            String grant = inspected.grantReads();
            report.attempt(group.name(), "placement", grant, () -> placement(group, inspected));
            report.attempt(group.name(), "quota", grant, () -> quota(group, inspected));
            report.attempt(group.name(), "firewall", grant, () -> firewall(group, inspected, groups, servers));
            EndpointSpec endpoint = group.endpoint();
            if (endpoint != null) {
                report.attempt(group.name(), "load balancer", grant, () -> loadBalancer(group, endpoint, inspected));
            }
        }
    }

    private static List<ResolvedClass.InstanceType> types(MachineGroup group, InspectedClass inspected) {
        List<ResolvedClass.InstanceType> named = group.spec().instanceTypes().isEmpty()
                ? inspected.resolved().instanceTypes()
                : inspected.api().instanceTypes(group.spec().instanceTypes());
        return named.stream()
                .filter(type ->
                        type.architecture().equals(inspected.resolved().image().architecture()))
                .toList();
    }

    /** The class's own types and zones were checked when it resolved, so this adds a line only if it fails. */
    private static List<Check> placement(MachineGroup group, InspectedClass inspected) {
        List<String> offered = types(group, inspected).stream()
                .flatMap(type -> type.zones().stream())
                .filter(inspected.resolved().zones()::contains)
                .distinct()
                .sorted()
                .toList();
        if (offered.isEmpty()) {
            return List.of(Check.failed(
                    "placement",
                    "the class's zones offer none of " + group.spec().instanceTypes() + " for "
                            + inspected.resolved().image().architecture(),
                    "correct instanceTypes"));
        }
        return group.zones().stream()
                .filter(zone -> !offered.contains(zone))
                .map(zone -> Check.failed(
                        "placement",
                        "the class has no subnet or instance type in the zone " + zone,
                        "set zone or zones from " + String.join(", ", offered)))
                .toList();
    }

    private List<Check> quota(MachineGroup group, InspectedClass inspected) {
        List<ResolvedClass.InstanceType> types = types(group, inspected);
        CapacityType market = group.capacityType(inspected.spec());
        List<Boolean> spot =
                market == CapacityType.SPOT_FIRST ? List.of(true, false) : List.of(market == CapacityType.SPOT);
        List<List<Quota>> choices = spot.stream()
                .flatMap(
                        each -> types.stream().map(type -> inspected.inspector().quotas(type, each)))
                .toList();
        ConnectionConfig config = inspected.config();
        // Running instances are in the cloud's own count already.
        long running = instances
                .computeIfAbsent(config, unused -> inspected.api().list(installation))
                .stream()
                .filter(group::owns)
                .count();
        return List.of(quotas.computeIfAbsent(
                        List.of(config.cloud(), inspected.resolved().account(), config.region()),
                        unused -> new QuotaUse())
                .reserve((int) Math.max(0, group.peak() - running), choices));
    }

    private List<Check> firewall(
            MachineGroup group,
            InspectedClass inspected,
            List<MachineGroup> groups,
            Map<Optional<Key>, String> servers) {
        Firewall firewall = firewallOf(inspected);
        FirewallChecks checks = new FirewallChecks(firewall, operator);
        if (!inspected.hasProxyOrMirror()) {
            checks.downloads();
        }
        List<MachineGroup> others = groups.stream()
                .filter(other -> group.cluster() != null
                        && other.role() != group.role()
                        && other.clusterKey().equals(group.clusterKey()))
                .toList();
        if (group.role() != MachineSpec.Role.WORKER) {
            checks.etcd();
            Optional.ofNullable(servers.get(Optional.<Key>empty()))
                    .ifPresent(url -> checks.existingApiServer("the management cluster", url));
        }
        EndpointSpec endpoint = group.endpoint();
        if (endpoint != null) {
            checks.controlPlane(endpoint);
            others.forEach(workers -> checks.workers(workers.name(), peer(workers, inspected), endpoint));
        } else if (group.role() == MachineSpec.Role.WORKER) {
            Optional<MachineGroup> plane =
                    others.stream().filter(other -> other.endpoint() != null).findFirst();
            checks.kubelet(plane.map(found -> peer(found, inspected)).orElse(Peer.UNKNOWN));
            plane.map(MachineGroup::endpoint).ifPresent(own -> checks.apiServer("their cluster", own.url()));
            Optional.ofNullable(servers.get(group.clusterKey()))
                    .ifPresent(url -> checks.existingApiServer("their cluster", url));
        }
        return checks.results();
    }

    /** From another network, machines arrive with addresses that cannot be known here. */
    private Peer peer(MachineGroup other, InspectedClass from) {
        return Optional.ofNullable(classes.get(other.nodeClass()))
                .filter(found -> found.config().cloud().equals(from.config().cloud()))
                .map(this::firewallOf)
                .filter(firewall -> firewall.network().equals(firewallOf(from).network()))
                .map(Firewall::machines)
                .orElse(Peer.UNKNOWN);
    }

    private Firewall firewallOf(InspectedClass inspected) {
        return firewalls.computeIfAbsent(
                Key.of(inspected.nodeClass()), unused -> inspected.inspector().firewall());
    }

    private List<Check> loadBalancer(MachineGroup group, EndpointSpec endpoint, InspectedClass inspected) {
        String cloud = inspected.config().cloud();
        if (endpoint.virtualIP() != null) {
            return VirtualIp.checkClass(inspected.spec())
                    .map(problem -> Report.failures("virtual IP", new InvalidInputException(List.of(problem))))
                    .orElseGet(() -> inspected.inspector().virtualIp(endpoint.host()));
        } else if (endpoint.cloud().isEmpty()) {
            return List.of(Check.notChecked(
                    "load balancer",
                    "spec.controlPlane.endpoint names no back end, so its members are up to you",
                    null));
        }
        return endpoint.cloud().get().equals(cloud)
                ? inspected.inZones(group.zones(), installation).loadBalancer(endpoint)
                : List.of(Check.failed(
                        "load balancer",
                        "the machines run on " + cloud + ", but the endpoint is on "
                                + endpoint.cloud().get(),
                        "set spec.controlPlane.endpoint." + cloud));
    }
}
