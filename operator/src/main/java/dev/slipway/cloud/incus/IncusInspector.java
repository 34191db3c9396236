package dev.slipway.cloud.incus;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.api.Cidr;
import dev.slipway.api.DataDisk;
import dev.slipway.api.Formats;
import dev.slipway.api.IncusSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.api.RootDisk;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.cloud.doctor.Check;
import dev.slipway.cloud.doctor.CloudInspector;
import dev.slipway.cloud.doctor.Quota;
import dev.slipway.cloud.incus.rest.IncusAction;
import dev.slipway.cloud.incus.rest.IncusClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads an Incus project for {@code slipway doctor}. */
record IncusInspector(IncusClient incus, LaunchRequest sample) implements CloudInspector {
    private static final String VIRTUAL_IP = "virtual IP";

    /** A certificate may do everything in a project or nothing, and the class has resolved with it. */
    @Override
    public List<Check> permissions() {
        return List.of(Check.passed("permissions", "the certificate may use the project " + incus.project()));
    }

    @Override
    public String imageDescription() {
        return image().at("/properties/os").asText();
    }

    @Override
    public List<Quota> quotas(ResolvedClass.InstanceType type, boolean spot) {
        long disks =
                Formats.gibibytes(requireNonNullElse(RootDisk.of(sample.spec()).size(), "0"))
                        + sample.spec().dataDisks().stream()
                                .mapToLong(DataDisk::gibibytes)
                                .sum();
        JsonNode use = incus.get(IncusAction.GET_PROJECT_STATE, incus.projectPath() + "/state")
                .path("resources");
        List<Quota> quotas = new ArrayList<>();
        limit(use, "instances", "", 1, 1).ifPresent(quotas::add);
        limit(use, InstanceRequests.type(block()) + "s", "", 1, 1).ifPresent(quotas::add);
        limit(use, "cpu", "", 1, type.cpus()).ifPresent(quotas::add);
        limit(use, "memory", "MiB", 1L << 20, type.memoryMiB()).ifPresent(quotas::add);
        limit(use, "disk", "GiB", 1L << 30, disks).ifPresent(quotas::add);
        quotas.add(memory(type));
        return quotas;
    }

    private Optional<Quota> limit(JsonNode use, String resource, String unit, long unitSize, long perMachine) {
        long limit = use.path(resource).path("Limit").asLong(-1);
        return limit < 0
                ? Optional.empty()
                : Optional.of(new Quota(
                        "The project's limits." + resource + (unit.isEmpty() ? "" : ", in " + unit + ","),
                        limit / unitSize,
                        use.path(resource).path("Usage").asLong() / unitSize,
                        perMachine,
                        "incus project set %s limits.%s=NUMBER%s".formatted(incus.project(), resource, unit)));
    }

    /** What is left of a member that has no room for one more machine does not count. */
    private Quota memory(ResolvedClass.InstanceType type) {
        Capacity capacity = new Capacity(incus);
        long usable = 0;
        long promised = 0;
        for (Member member : members()) {
            if (member.isOnline()) {
                Capacity.Host host = capacity.host(member);
                long taken = capacity.promisedMiB(member);
                long free = type.cpus() > host.cpus() ? 0 : Math.max(0, host.memoryMiB() - taken);
                promised += taken;
                usable += taken + free - free % type.memoryMiB();
            }
        }
        return new Quota(
                "The servers' memory for machines of this size, in MiB,",
                usable,
                promised,
                type.memoryMiB(),
                "choose an instance type with less memory, and with no more CPUs than a server has, or add a server");
    }

    @Override
    public List<Check> console() {
        String version = incus.get(IncusAction.GET_SERVER, "")
                .at("/environment/server_version")
                .asText();
        return block().makesContainers() || showsConsolesOfVirtualMachines(version)
                ? List.of()
                : List.of(Check.failed(
                        "console",
                        "Incus " + version + " cannot show a virtual machine's console, which the handoff needs",
                        "upgrade to Incus 6.0.3 or 6.6 or later, or set spec.incus.type to Container"));
    }

    /** No API extension marks this. */
    static boolean showsConsolesOfVirtualMachines(String version) {
        return !version.matches("0[.].*|6[.]0([.][012])?|6[.][1-5]([.].*)?");
    }

    @Override
    public List<Check> others() {
        List<Check> checks = new ArrayList<>(imageFaults());
        BaseDevices devices = BaseDevices.read(incus, block());
        List<Member> members = members();
        members.forEach(member -> checks.add(storage(member, devices.pool())));
        if (members.size() > 1
                && network(devices)
                        .filter(found -> found.path("type").asText().equals("bridge"))
                        .isPresent()) {
            checks.add(Check.notChecked(
                    "network",
                    "each cluster member has its own copy of a managed bridge, and by default they are not connected",
                    "use a network that spans the members, such as a bridge to their LAN"));
        }
        return checks;
    }

    private List<Check> imageFaults() {
        JsonNode image = image();
        List<Check> faults = new ArrayList<>();
        if (image.at("/properties/variant").asText().matches("default|desktop")) {
            faults.add(Check.failed(
                    "image",
                    "this variant has no cloud-init",
                    "copy the cloud variant, such as images:debian/13/cloud"));
        }
        if (image.path("auto_update").asBoolean() || image.path("cached").asBoolean()) {
            faults.add(Check.failed(
                    "image",
                    "Incus deletes this image when it updates or expires it, and existing pools could then launch nothing",
                    "use an image that incus image copy made without --auto-update"));
        }
        return faults;
    }

    private Check storage(Member member, String pool) {
        if (!member.isOnline()) {
            return Check.failed(
                    "cluster member",
                    member.name() + " is " + member.status().toLowerCase(Locale.ROOT),
                    "start or restore it; see incus cluster list");
        }
        long free = new Capacity(incus).freeGiB(member, pool);
        String fact = "the pool %s has %d GiB free on %s".formatted(pool, free, member.name());
        return free < Capacity.LEAST_FREE_GIB
                ? Check.failed("storage", fact, "free or enlarge the pool, or set spec.incus.storagePool")
                : Check.passed("storage", fact);
    }

    @Override
    public List<Check> virtualIp(String address) {
        BaseDevices devices = BaseDevices.read(incus, block());
        if (ProjectRules.isTrue(devices.nic().getOrDefault("security.ipv4_filtering", ""))) {
            return List.of(Check.failed(
                    VIRTUAL_IP,
                    "the NIC's security.ipv4_filtering drops all traffic from " + address,
                    "incus profile device unset default %s security.ipv4_filtering --project %s"
                            .formatted(devices.nicName(), incus.project())));
        }
        return network(devices)
                .filter(found -> found.path("type").asText().equals("bridge"))
                .map(bridge -> List.of(onBridge(address, bridge.path("name").asText())))
                .orElseGet(() -> CloudInspector.super.virtualIp(address));
    }

    /** A restricted client may read a shared bridge's addresses, but not its settings. */
    private Check onBridge(String address, String bridge) {
        JsonNode state = incus.get(IncusAction.GET_NETWORK_STATE, "/networks/" + IncusClient.escape(bridge) + "/state");
        for (JsonNode own : state.path("addresses")) {
            String gateway = own.path("address").asText();
            String subnet = gateway + "/" + own.path("netmask").asText();
            if (own.path("family").asText().equals("inet")
                    && (gateway.equals(address) || !Cidr.of(subnet).contains(Cidr.of(address)))) {
                return Check.failed(
                        VIRTUAL_IP,
                        "%s is not a free address of the network %s, which is %s".formatted(address, bridge, subnet),
                        "correct spec.controlPlane.endpoint.host");
            }
        }
        return Check.notChecked(
                VIRTUAL_IP,
                "the DHCP server of " + bridge + " must not give " + address + " to an instance",
                "make sure that incus network get " + bridge + " ipv4.dhcp.ranges is set, and leaves it out");
    }

    private Optional<JsonNode> network(BaseDevices devices) {
        return Optional.ofNullable(devices.nic().get("network"))
                .map(name -> incus.get(IncusAction.GET_NETWORK, "/networks/" + IncusClient.escape(name)));
    }

    private List<Member> members() {
        return Member.of(incus).stream()
                .filter(member -> sample.resolved().zones().contains(member.name()))
                .toList();
    }

    private JsonNode image() {
        return incus.get(
                IncusAction.GET_IMAGE, "/images/" + sample.resolved().image().id());
    }

    private IncusSpec block() {
        return requireNonNull(sample.spec().incus());
    }
}
