package dev.slipway.api;

import static java.util.Objects.requireNonNullElse;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A five-field cron expression in a time zone. */
public final class Schedule {
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final Map<String, String> NICKNAMES = Map.of(
            "@hourly", "0 * * * *",
            "@daily", "0 0 * * *",
            "@midnight", "0 0 * * *",
            "@weekly", "0 0 * * 0",
            "@monthly", "0 0 1 * *",
            "@yearly", "0 0 1 1 *",
            "@annually", "0 0 1 1 *");

    private final ExecutionTime times;
    private final ZoneId zone;

    private Schedule(ExecutionTime times, ZoneId zone) {
        this.times = times;
        this.zone = zone;
    }

    /**
     * @param timeZone null for UTC
     * @param path of the object that has the fields {@code schedule} and {@code timeZone}
     * @throws InvalidInputException naming the field that is wrong
     */
    public static Schedule parse(String cron, @Nullable String timeZone, String path) {
        ZoneId zone;
        try {
            zone = ZoneId.of(requireNonNullElse(timeZone, "UTC"));
        } catch (DateTimeException e) {
            throw new InvalidInputException(
                    path + ".timeZone", "'" + timeZone + "' is unknown; use an IANA name such as Europe/Berlin");
        }
        Schedule schedule;
        try {
            schedule =
                    new Schedule(ExecutionTime.forCron(PARSER.parse(NICKNAMES.getOrDefault(cron.strip(), cron))), zone);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new InvalidInputException(
                    path + ".schedule",
                    "'" + cron
                            + "' is not a cron expression; give minute, hour, day, month and weekday, as in '0 2 * * SAT'");
        }
        if (schedule.nextAfter(Instant.EPOCH).isEmpty()) {
            throw new InvalidInputException(
                    path + ".schedule", "'" + cron + "' never comes round; correct the day or month");
        }
        return schedule;
    }

    public Optional<Instant> nextAfter(Instant time) {
        return times.nextExecution(time.truncatedTo(ChronoUnit.SECONDS).atZone(zone))
                .map(ZonedDateTime::toInstant);
    }
}
