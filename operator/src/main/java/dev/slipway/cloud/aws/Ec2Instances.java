package dev.slipway.cloud.aws;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.api.Address;
import dev.slipway.cloud.Identity;
import dev.slipway.cloud.Instance.State;
import dev.slipway.cloud.LaunchRequest;
import dev.slipway.cloud.Placement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.ec2.model.Instance;
import software.amazon.awssdk.services.ec2.model.InstanceBlockDeviceMapping;
import software.amazon.awssdk.services.ec2.model.InstanceLifecycleType;
import software.amazon.awssdk.services.ec2.model.InstanceNetworkInterface;
import software.amazon.awssdk.services.ec2.model.InstanceNetworkInterfaceAssociation;

/** Reads EC2's description of an instance. Almost any part can be missing: a terminated one has no subnet or address. */
final class Ec2Instances {
    private Ec2Instances() {}

    static dev.slipway.cloud.Instance read(Instance instance) {
        Map<String, String> tags = new HashMap<>();
        instance.tags().forEach(tag -> tags.put(tag.key(), requireNonNullElse(tag.value(), "")));
        Placement placement = new Placement(
                instance.placement() == null
                        ? ""
                        : requireNonNullElse(instance.placement().availabilityZone(), ""),
                requireNonNullElse(instance.subnetId(), ""),
                requireNonNullElse(instance.instanceTypeAsString(), ""),
                instance.instanceLifecycle() == InstanceLifecycleType.SPOT);
        return read(
                instance,
                InstanceTags.identity(tags),
                placement,
                tags.containsKey(dev.slipway.cloud.Instance.KEPT_TAG));
    }

    /** The reply to a launch need not repeat what was asked for. */
    static dev.slipway.cloud.Instance launched(Instance instance, LaunchRequest launch) {
        return read(instance, launch.identity(), launch.placement(), false);
    }

    /** The instance and what was launched with it: not the volumes of pods, or the interfaces that a CNI added. */
    static List<String> parts(Instance instance) {
        List<String> parts = new ArrayList<>(List.of(instance.instanceId()));
        for (InstanceBlockDeviceMapping disk : instance.blockDeviceMappings()) {
            if (disk.ebs() != null && Objects.equals(disk.ebs().deleteOnTermination(), true)) {
                parts.add(disk.ebs().volumeId());
            }
        }
        instance.networkInterfaces().stream()
                .filter(card -> deviceIndex(card) == 0)
                .forEach(card -> parts.add(card.networkInterfaceId()));
        parts.add(instance.spotInstanceRequestId());
        return parts.stream().filter(Ec2Instances::isGiven).toList();
    }

    private static dev.slipway.cloud.Instance read(
            Instance instance, @Nullable Identity identity, Placement placement, boolean kept) {
        String id = instance.instanceId();
        State state = state(instance);
        return new dev.slipway.cloud.Instance(
                id,
                "aws:///" + placement.zone() + "/" + id,
                id,
                identity,
                state,
                state.isAlive() ? null : stateReason(instance),
                placement,
                requireNonNullElse(instance.launchTime(), Instant.EPOCH),
                addresses(instance),
                kept);
    }

    /** A state that is not known here must never read as gone. */
    private static State state(Instance instance) {
        return switch (instance.state() == null
                ? ""
                : requireNonNullElse(instance.state().nameAsString(), "")) {
            case "running" -> State.RUNNING;
            case "stopping" -> State.STOPPING;
            case "stopped" -> State.STOPPED;
            case "shutting-down" -> State.TERMINATING;
            case "terminated" -> State.TERMINATED;
            default -> State.PENDING;
        };
    }

    private static @Nullable String stateReason(Instance instance) {
        var reason = instance.stateReason();
        return Stream.of(
                        reason == null ? null : reason.message(),
                        reason == null ? null : reason.code(),
                        instance.stateTransitionReason())
                .filter(Ec2Instances::isGiven)
                .findFirst()
                .orElse(null);
    }

    /** All that the cloud controller manager could put on the Node, and so the kubelet into its certificate. */
    private static List<Address> addresses(Instance instance) {
        Set<Address> addresses = new LinkedHashSet<>();
        add(addresses, "InternalIP", instance.privateIpAddress());
        add(addresses, "ExternalIP", instance.publicIpAddress());
        add(addresses, "InternalDNS", instance.privateDnsName());
        add(addresses, "ExternalDNS", instance.publicDnsName());
        add(addresses, "InternalIP", instance.ipv6Address());
        List<InstanceNetworkInterface> cards = instance.networkInterfaces().stream()
                .sorted(Comparator.comparingInt(Ec2Instances::deviceIndex))
                .toList();
        for (InstanceNetworkInterface card : cards) {
            add(addresses, "InternalIP", card.privateIpAddress());
            addPublic(addresses, card.association());
            for (var address : card.privateIpAddresses()) {
                add(addresses, "InternalIP", address.privateIpAddress());
                addPublic(addresses, address.association());
            }
            card.ipv6Addresses().forEach(address -> add(addresses, "InternalIP", address.ipv6Address()));
        }
        return List.copyOf(addresses);
    }

    private static void addPublic(Set<Address> addresses, @Nullable InstanceNetworkInterfaceAssociation association) {
        if (association != null) {
            add(addresses, "ExternalIP", association.publicIp());
            add(addresses, "ExternalDNS", association.publicDnsName());
        }
    }

    private static void add(Set<Address> addresses, String type, @Nullable String address) {
        if (address != null && !address.isBlank()) {
            addresses.add(new Address(type, address));
        }
    }

    private static int deviceIndex(InstanceNetworkInterface card) {
        return card.attachment() == null
                ? Integer.MAX_VALUE
                : requireNonNullElse(card.attachment().deviceIndex(), Integer.MAX_VALUE);
    }

    private static boolean isGiven(@Nullable String text) {
        return text != null && !text.isBlank();
    }
}
