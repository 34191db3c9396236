package dev.slipway.lab.fault;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The faults, each with the settings that it takes beside {@code machine} and {@code count}. */
public enum FaultKind {
    LOST_REPLY("action"),
    HOLD_BEFORE("action"),
    HOLD_AFTER("action"),
    SLOW("action seconds"),
    THROTTLE("action rate"),
    RATE_LIMITS("action"),
    ERROR("action code status"),
    OMIT("action"),
    SHORT_PAGES("action"),
    REPORT_STATE("action code"),
    LAG("seconds"),
    NO_CAPACITY("zone type spot code"),
    LATE_FAILURE("zone type spot code seconds"),
    REUSE_ADDRESS("zone"),
    IGNORE_TERMINATE(""),
    SLOW_TERMINATE("seconds"),
    BOOT_DELAY("zone type seconds"),
    NEVER_BOOTS("zone type"),
    NOT_READY("zone type seconds"),
    PARTITION("zone type seconds");

    private final String settings;

    FaultKind(String settings) {
        this.settings = settings;
    }

    boolean takes(String setting) {
        return List.of(settings.split(" ", -1)).contains(setting);
    }

    @JsonCreator
    public static FaultKind named(String name) {
        return Arrays.stream(values())
                .filter(kind -> kind.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "no fault is called " + name + "; use one of " + Arrays.toString(values())));
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
