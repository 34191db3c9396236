package dev.slipway.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
    @Test
    void keepsToLocalTimeAcrossAClockChange() {
        Schedule saturdays = Schedule.parse("0 4 * * SAT", "Europe/Berlin", "spec");

        assertThat(saturdays.nextAfter(Instant.parse("2026-03-27T00:00:00Z")))
                .contains(Instant.parse("2026-03-28T03:00:00Z"));
        assertThat(saturdays.nextAfter(Instant.parse("2026-03-28T03:00:00Z")))
                .contains(Instant.parse("2026-04-04T02:00:00Z"));
    }

    @Test
    void knowsTheNicknames() {
        assertThat(Schedule.parse("@daily", null, "spec").nextAfter(Instant.parse("2026-03-27T10:00:00.5Z")))
                .contains(Instant.parse("2026-03-28T00:00:00Z"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "soon",
                "* * * *",
                "* * * * * *",
                "61 * * * *",
                "*/0 * * * *",
                "1- * * * *",
                "/ * * * *",
                ", * * * *",
                "0 0 30 2 *"
            })
    void namesTheFieldOfABadExpression(String cron) {
        assertThatThrownBy(() -> Schedule.parse(cron, null, "spec.backup"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith("spec.backup.schedule: ");
    }

    @Test
    void namesTheFieldOfABadZone() {
        assertThatThrownBy(() -> Schedule.parse("@daily", "Mars/Olympus", "spec"))
                .hasMessageContaining("spec.timeZone", "IANA");
    }
}
