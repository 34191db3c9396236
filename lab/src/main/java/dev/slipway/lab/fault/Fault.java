package dev.slipway.lab.fault;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A fault and its limits. A limit that is left out matches everything.
 *
 * @param machine a Machine's name, or a prefix followed by {@code *}
 * @param count how often it strikes; left out, until it is cleared
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Fault(
        FaultKind kind,
        @Nullable String action,
        @Nullable String machine,
        @Nullable Integer count,
        @Nullable Double seconds,
        @Nullable Double rate,
        @Nullable String code,
        @Nullable Integer status,
        @Nullable String zone,
        @Nullable String type,
        @Nullable Boolean spot) {

    public static Fault of(FaultKind kind) {
        return new Fault(kind, null, null, null, null, null, null, null, null, null, null);
    }

    public Fault onAction(String action) {
        return new Fault(kind, action, machine, count, seconds, rate, code, status, zone, type, spot);
    }

    public Fault onMachine(String machine) {
        return new Fault(kind, action, machine, count, seconds, rate, code, status, zone, type, spot);
    }

    public Fault times(int count) {
        return new Fault(kind, action, machine, count, seconds, rate, code, status, zone, type, spot);
    }

    public Fault lasting(Duration time) {
        return new Fault(kind, action, machine, count, time.toMillis() / 1000.0, rate, code, status, zone, type, spot);
    }

    public Fault perSecond(double rate) {
        return new Fault(kind, action, machine, count, seconds, rate, code, status, zone, type, spot);
    }

    public Fault withCode(String code) {
        return new Fault(kind, action, machine, count, seconds, rate, code, status, zone, type, spot);
    }

    public Fault withStatus(int status) {
        return new Fault(kind, action, machine, count, seconds, rate, code, status, zone, type, spot);
    }

    public Fault inZone(String zone) {
        return new Fault(kind, action, machine, count, seconds, rate, code, status, zone, type, spot);
    }

    public Fault ofType(String type) {
        return new Fault(kind, action, machine, count, seconds, rate, code, status, zone, type, spot);
    }

    public Fault onSpot(boolean spot) {
        return new Fault(kind, action, machine, count, seconds, rate, code, status, zone, type, spot);
    }

    public Optional<Duration> duration() {
        return Optional.ofNullable(seconds).map(value -> Duration.ofMillis(Math.round(value * 1000)));
    }

    public boolean matches(Subject subject) {
        return (action == null || action.equals(subject.action()))
                && (zone == null || zone.equals(subject.zone()))
                && (type == null || type.equals(subject.type()))
                && (spot == null || spot == subject.spot())
                && (machine == null || subject.machines().stream().anyMatch(this::names));
    }

    private boolean names(String name) {
        String pattern = requireNonNull(machine);
        return pattern.endsWith("*")
                ? name.startsWith(pattern.substring(0, pattern.length() - 1))
                : name.equals(pattern);
    }

    /** A setting that was silently ignored would let a test pass without the fault it meant to have. */
    void validate() {
        require(kind != null, "kind is required");
        allowOnlyIfTaken("action", action);
        allowOnlyIfTaken("seconds", seconds);
        allowOnlyIfTaken("rate", rate);
        allowOnlyIfTaken("code", code);
        allowOnlyIfTaken("status", status);
        allowOnlyIfTaken("zone", zone);
        allowOnlyIfTaken("type", type);
        allowOnlyIfTaken("spot", spot);
        require(kind != FaultKind.SLOW || seconds != null, "slow needs seconds");
        require(kind != FaultKind.ERROR || code != null, "error needs a code");
        require(kind != FaultKind.REPORT_STATE || code != null, "report-state needs a code");
        require(count == null || count > 0, "count must be above 0");
        require(seconds == null || seconds >= 0, "seconds must not be negative");
        require(rate == null || rate > 0, "rate must be above 0; leave it out to throttle every call");
        require(status == null || (status >= 400 && status < 600), "status must be from 400 to 599");
    }

    private void allowOnlyIfTaken(String setting, @Nullable Object value) {
        require(value == null || kind.takes(setting), kind + " takes no " + setting + "; leave it out");
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
