package dev.slipway.etcd.plan;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.api.ApiServerHealth;
import dev.slipway.api.HandoffStatus;
import dev.slipway.api.Machine;
import dev.slipway.api.MachinePhase;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.MachineStatus;
import dev.slipway.api.Names;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.handoff.HandoffSupplies;
import dev.slipway.kube.Json;
import dev.slipway.machine.record.LaunchRecord;
import dev.slipway.nodeclass.Revision;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An EtcdCluster's Machine, as the planners see it.
 *
 * @param inputsHash the half of its revision's ID that follows the user's edits; empty if it was adopted
 * @param attempted whether it is trying to launch, and not merely waiting for a Host
 * @param failure why it will never run again
 * @param outage null unless it has an API server that does not serve
 */
public record MemberMachine(
        String name,
        @Nullable String zone,
        @Nullable String address,
        Stage stage,
        String inputsHash,
        @Nullable Facts facts,
        Instant createdAt,
        @Nullable Instant gotHostAt,
        boolean attempted,
        Presence presence,
        boolean hasHook,
        boolean paused,
        @Nullable String failure,
        @Nullable ReadyState readyState,
        @Nullable Outage outage,
        Endpoint endpoint,
        boolean interrupted,
        boolean awaitsMaintenance) {

    /** Whether a Cluster's endpoint may send requests to the Machine's API server. */
    enum Endpoint {
        NO_API_SERVER,
        IN,
        OUT;

        private static Endpoint of(Machine machine) {
            if (machine.getSpec().roleOrDefault() != MachineSpec.Role.CONTROL_PLANE) {
                return NO_API_SERVER;
            }
            return Names.annotation(machine, Names.ENDPOINT_HOOK) == null ? OUT : IN;
        }
    }

    public enum Stage {
        BOOTING,
        /** The machine has made its keys, and starts nothing until its handoff is answered. */
        WAITING,
        SUPPLIED
    }

    /** @param starting whether it has never served */
    public record Outage(Instant since, boolean starting) {
        private static @Nullable Outage of(Machine machine, Instant startedAt) {
            if (machine.getSpec().roleOrDefault() != MachineSpec.Role.CONTROL_PLANE
                    || ApiServerHealth.serves(machine)) {
                return null;
            }
            return ApiServerHealth.of(machine)
                    .map(mark -> new Outage(mark.since(), false))
                    .orElse(new Outage(startedAt, true));
        }
    }

    enum Presence {
        WANTED,
        /** The Machine is deleted, but its Node or somebody's pre-drain hook may still need the member. */
        DRAINING,
        DRAINED
    }

    /** What a Machine was made with, including the edition of Slipway's defaults. Its JSON is a stored format. */
    public record Facts(
            String version,
            long quotaBytes,
            Instant renewAt,
            Instant expiresAt,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) int defaults) {
        /** Raise this with each better default that running machines should be offered. */
        static final int CURRENT_DEFAULTS = 1;

        public Facts(String version, long quotaBytes, Instant renewAt, Instant expiresAt) {
            this(version, quotaBytes, renewAt, expiresAt, CURRENT_DEFAULTS);
        }

        private static @Nullable Facts of(Machine machine) {
            return Optional.ofNullable(Names.annotation(machine, Names.ETCD_FACTS))
                    .flatMap(text -> Json.read(text, Facts.class))
                    .filter(facts -> Stream.of(facts.version(), facts.renewAt(), facts.expiresAt())
                            .allMatch(Objects::nonNull))
                    .orElse(null);
        }

        /** A successor's certificates could not outlast the CA, so those that end with it are never renewed. */
        private Facts under(Instant authorityExpiry) {
            return authorityExpiry.isAfter(expiresAt)
                    ? this
                    : new Facts(version, quotaBytes, Instant.MAX, expiresAt, defaults);
        }
    }

    public static MemberMachine of(Machine machine, boolean supplied, Instant authorityExpiry) {
        MachineStatus status = machine.getStatus();
        boolean ran = status.phase() == MachinePhase.READY
                // An instance that is stopped before its handoff is Unhealthy too, and has run nothing.
                || (status.phase() == MachinePhase.UNHEALTHY && status.handoff() == null)
                || status.conditions().stream()
                        .anyMatch(condition -> Reason.isAny(condition.reason(), Reason.WAITING_FOR_API_SERVER))
                || (status.handoff() != null && status.handoff().state().compareTo(HandoffStatus.State.ANSWERED) >= 0);
        String address = status.internalAddress().orElse(null);
        boolean waits = address != null && HandoffSupplies.requestOf(machine).isPresent();
        Instant createdAt = machine.firstCreatedAt();
        Optional<Instant> gotHostAt = LaunchRecord.gotHostAt(machine);
        return new MemberMachine(
                Names.of(machine),
                status.zone() == null ? machine.getSpec().zone() : status.zone(),
                address,
                ran || supplied ? Stage.SUPPLIED : waits ? Stage.WAITING : Stage.BOOTING,
                Revision.inputsOf(requireNonNullElse(Names.annotation(machine, Names.REVISION), "")),
                Optional.ofNullable(Facts.of(machine))
                        .map(facts -> facts.under(authorityExpiry))
                        .orElse(null),
                createdAt,
                gotHostAt.orElse(null),
                status.phase() == MachinePhase.LAUNCHING,
                !machine.isMarkedForDeletion()
                        ? Presence.WANTED
                        : status.phase() == MachinePhase.TERMINATING ? Presence.DRAINED : Presence.DRAINING,
                Names.annotation(machine, Names.ETCD_HOOK) != null,
                Names.isSet(machine, Names.PAUSED),
                status.failureMessage(),
                ReadyState.of(status.conditions()).orElse(null),
                Outage.of(machine, gotHostAt.orElse(createdAt)),
                Endpoint.of(machine),
                Names.isSet(machine, Names.INTERRUPTED),
                Names.isSet(machine, Names.MAINTENANCE_AT));
    }

    /** A Machine's name is its EtcdMember's plus a suffix, so even an instance's tags tell which one it is for. */
    public static String slotOf(String machine) {
        int dash = machine.lastIndexOf('-');
        return dash < 0 ? machine : machine.substring(0, dash);
    }

    public String slot() {
        return slotOf(name);
    }

    public boolean isDeleted() {
        return presence != Presence.WANTED;
    }

    public boolean isSound(Instant now) {
        return !isDeleted() && !interrupted && failure == null && outage == null && !needsRenewal(now);
    }

    public boolean hasOlderDefaults() {
        return facts != null && facts.defaults() < Facts.CURRENT_DEFAULTS;
    }

    boolean hasApiServer() {
        return endpoint != Endpoint.NO_API_SERVER;
    }

    boolean needsRenewal(Instant now) {
        return facts != null && !now.isBefore(facts.renewAt());
    }
}
