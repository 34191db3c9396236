package dev.slipway.cloud.doctor;

import dev.slipway.api.EndpointSpec;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cloud.CloudException;
import java.util.List;

/**
 * Reads what decides whether the machines of one resolved NodeClass will work. It changes nothing.
 *
 * <p>A method that cannot read what it needs throws a {@code CloudException} whose message names the call or permission.
 * The command then reports that it could not make that check, and goes on. A provider overrides only what it has.
 */
public interface CloudInspector {
    /**
     * Tests each permission that the operator needs for the class, by a dry run or the cloud's own policy test. A failure
     * names the missing permissions, and so does a line for those that cannot be tested.
     */
    default List<Check> permissions() {
        return List.of();
    }

    /** Returns what the cloud says about the image's system: its name, description, publisher, licences and the like. */
    String imageDescription();

    /** Returns each limit that a machine of this type counts against. */
    default List<Quota> quotas(ResolvedClass.InstanceType type, boolean spot) {
        return List.of();
    }

    /** Returns one route for each subnet. */
    default List<Route> routes() {
        return List.of();
    }

    default Firewall firewall() {
        throw new CloudException(
                CloudException.Kind.CONFIGURATION,
                "Unsupported",
                "this provider does not show what filters the machines' traffic");
    }

    /** Checks the back end that the endpoint names, its health check, and the permissions to change its members. */
    default List<Check> loadBalancer(EndpointSpec endpoint) {
        return List.of();
    }

    /** Checks that the machines can hold this address themselves. */
    default List<Check> virtualIp(String address) {
        return List.of(Check.notChecked(
                "virtual IP",
                "the machines must share a network segment that passes VRRP, and nothing else may use " + address,
                null));
    }

    /** Says why a console will not show a machine's key, which a laptop needs for the handoff. Permissions are checked apart. */
    default List<Check> console() {
        return List.of();
    }

    /** Checks whatever else the cloud needs, such as an interruption queue. */
    default List<Check> others() {
        return List.of();
    }

    /** Names the file in {@code deploy/} that grants the reads which only this interface makes. */
    default String readPolicy() {
        return "what the message names";
    }
}
