package dev.slipway.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds schedules to a reader that looks at the clock once a minute. */
class ScheduleOracleTest {
    private static final List<String> DAYS = List.of("sun", "mon", "tue", "wed", "thu", "fri", "sat");
    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");

    /** A field as text, and the values that its writer meant. */
    private record Field(String text, Set<Integer> values) {
        boolean isAny() {
            return text.equals("*");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 2 * * sun-thu     | 1 2 3 4 5 8
            0 2 * * SUN-SAT     | 1 2 3 4 5 6 7 8
            0 2 * * fri-mon     | 1 2 6 7 8
            0 2 * * 5-7         | 1 6 7 8
            0 2 * * 7           | 1 8
            0 2 * * 0-7         | 1 2 3 4 5 6 7 8
            0 2 * * mon-sun     | 1 2 3 4 5 6 7 8
            0 2 * * */2         | 1 3 5 7 8
            0 2 * * Saturday    | 7
            0 2 * * sat,sun     | 1 7 8
            0 2 4 * mon         | 2 4
            0 2 */3 nov-mar *   | 1 4 7
            0 2 ? * MON         | 2
            '  0\t2  * *  wed ' | 4
            ' @Weekly '         | 1 8
            """)
    void readsCronAsPeopleWriteIt(String cron, String daysOfMarch) {
        Schedule schedule = Schedule.parse(cron, null, "spec");

        assertThat(runs(schedule, Instant.parse("2026-02-28T23:59:00Z"), Instant.parse("2026-03-08T23:00:00Z")))
                .map(run -> Integer.toString(run.atZone(ZoneOffset.UTC).getDayOfMonth()))
                .containsExactly(daysOfMarch.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource({
        "UTC, 2028",
        "Europe/Berlin, 2026",
        "America/New_York, 2028",
        "America/Santiago, 2026",
        "America/Havana, 2026",
        "Australia/Lord_Howe, 2027",
        "Pacific/Chatham, 2026",
        "Pacific/Apia, 2011"
    })
    void isRightOnEveryDayOfTheYear(String zone, int year) {
        Random random = new Random(zone.hashCode());
        Instant from = LocalDate.of(year, 1, 1).atStartOfDay(ZoneOffset.UTC).toInstant();
        LocalDateTime[] clock = IntStream.rangeClosed(0, 367 * 24 * 60)
                .mapToObj(minute -> LocalDateTime.ofInstant(from.plusSeconds(60L * minute), ZoneId.of(zone)))
                .toArray(LocalDateTime[]::new);
        for (int round = 0; round < 12; round++) {
            boolean daily = round < 5;
            int minute = 15 * random.nextInt(4);
            List<Field> fields = List.of(
                    new Field(Integer.toString(minute), Set.of(minute)),
                    round < 4
                            ? new Field(Integer.toString(round), Set.of(round))
                            : field(random, 0, 23, List.of(), daily),
                    field(random, 1, 31, List.of(), daily || random.nextBoolean()),
                    field(random, 1, 12, MONTHS, daily || random.nextBoolean()),
                    field(random, 0, 6, DAYS, daily));
            String cron = fields.stream().map(Field::text).collect(Collectors.joining(" "));
            Schedule schedule = Schedule.parse(cron, zone, "spec");
            NavigableSet<Instant> expected = oracle(fields, clock, from);

            assertThat(runs(schedule, from, from.plus(Duration.ofDays(367))))
                    .as(cron)
                    .isEqualTo(List.copyOf(expected));
            for (Instant run : expected.stream()
                    .filter(unused -> random.nextInt(expected.size()) < 400)
                    .toList()) {
                Instant asked = run.minusMillis(1 + random.nextInt(7_200_000));
                if (asked.isAfter(from)) {
                    assertThat(schedule.nextAfter(asked))
                            .as("%s after %s", cron, asked)
                            .contains(expected.higher(asked));
                }
            }
        }
    }

    /** A skipped time runs when the clock jumps. A repeated one runs again only if the hour is a wildcard. */
    private static NavigableSet<Instant> oracle(List<Field> fields, LocalDateTime[] clock, Instant from) {
        NavigableSet<Instant> runs = new TreeSet<>();
        LocalDateTime latest = clock[0];
        for (int minute = 1; minute < clock.length; minute++) {
            boolean due = fields.get(1).text().startsWith("*") && matches(fields, clock[minute]);
            while (latest.isBefore(clock[minute])) {
                latest = latest.plusMinutes(1);
                due |= matches(fields, latest);
            }
            if (due) {
                runs.add(from.plusSeconds(60L * minute));
            }
        }
        return runs;
    }

    private static boolean matches(List<Field> fields, LocalDateTime time) {
        if (!fields.get(0).values().contains(time.getMinute())) {
            return false;
        }
        boolean day = fields.get(2).values().contains(time.getDayOfMonth());
        boolean weekday = fields.get(4).values().contains(time.getDayOfWeek().getValue() % 7);
        return fields.get(1).values().contains(time.getHour())
                && fields.get(3).values().contains(time.getMonthValue())
                && ((fields.get(2).isAny() || fields.get(4).isAny()) ? day && weekday : day || weekday);
    }

    private static Field field(Random random, int least, int most, List<String> names, boolean any) {
        int size = most - least + 1;
        if (any || random.nextInt(5) == 0) {
            int step = any ? 1 : 2 + random.nextInt(4);
            return new Field(
                    any ? "*" : "*/" + step,
                    IntStream.iterate(least, value -> value <= most, value -> value + step)
                            .boxed()
                            .collect(Collectors.toSet()));
        }
        IntFunction<String> spelling = offset -> names.isEmpty() || random.nextBoolean()
                ? Integer.toString(least + offset % size)
                : names.get(offset % size);
        List<String> items = new ArrayList<>();
        Set<Integer> values = new HashSet<>();
        for (int count = 1 + random.nextInt(2); count > 0; count--) {
            int start = random.nextInt(size);
            int length = random.nextBoolean() ? 0 : random.nextInt(size);
            int step = length == 0 ? 1 : 1 + random.nextInt(3);
            items.add(spelling.apply(start)
                    + (length == 0 ? "" : "-" + spelling.apply(start + length))
                    + (step == 1 ? "" : "/" + step));
            for (int offset = 0; offset <= length; offset += step) {
                values.add(least + (start + offset) % size);
            }
        }
        return new Field(String.join(",", items), values);
    }

    private static List<Instant> runs(Schedule schedule, Instant after, Instant until) {
        return Stream.iterate(
                        schedule.nextAfter(after).orElseThrow(),
                        run -> !run.isAfter(until),
                        run -> schedule.nextAfter(run).orElseThrow())
                .limit(10_000)
                .toList();
    }
}
