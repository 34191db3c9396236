package dev.slipway.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.slipway.lab.core.State;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CloudCommandTest {
    @RegisterExtension
    final TestCloud cloud = new TestCloud();

    private record Result(int status, String output) {
        JsonNode json() throws IOException {
            assertThat(status).as(output).isZero();
            return new ObjectMapper().readTree(output);
        }
    }

    @Test
    void listsInstancesAndCallsAndKills() throws IOException {
        String id = cloud.launch("a");
        cloud.awaitState(id, State.RUNNING);
        assertThat(run("instances").json())
                .hasToString(
                        "[{\"id\":\"" + id
                                + "\",\"cloud\":\"aws\",\"machine\":\"a\",\"zone\":\"eu-west-1a\",\"type\":\"m7i.large\",\"state\":\"running\"}]");
        assertThat(run("calls").json()).hasToString("{\"RunInstances\":1}");
        assertThat(run("kill a").json()).hasSize(1);
        cloud.awaitState(id, State.TERMINATED);
        assertThat(run("instances").json()).isEmpty();
        assertThat(run("describe").json()).hasSize(1);
    }

    @Test
    void injectsListsAndClearsFaults() throws IOException {
        run("fault lag --seconds 90").json();
        run("fault no-capacity --zone eu-west-1a --spot").json();
        assertThat(cloud.admin.faults())
                .map(FaultStatus::fault)
                .containsExactly(
                        Fault.of(FaultKind.LAG).lasting(Duration.ofSeconds(90)),
                        Fault.of(FaultKind.NO_CAPACITY).inZone("eu-west-1a").onSpot(true));
        assertThat(run("fault clear lag").json()).hasSize(1);
        assertThat(run("fault list").json()).hasSize(1);
        assertThat(run("fault clear").json()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "kill nobody, the machine nobody has no instance",
        "fault gremlins, no fault is called gremlins",
        "fault error, error needs a code",
        "fault lag --rate 3, lag takes no rate",
        "fault throttle --count 0, count must be above 0",
        "fault lost-reply --action RunInstance, no action is called RunInstance"
    })
    void saysWhatIsWrong(String command, String message) {
        Result result = run(command);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.output()).contains(message);
        assertThat(cloud.admin.faults()).isEmpty();
    }

    private Result run(String command) {
        var output = new StringWriter();
        var writer = new PrintWriter(output, true);
        int status = Main.commandLine()
                .setOut(writer)
                .setErr(writer)
                .execute(("cloud --url " + cloud.url() + " " + command).split(" "));
        return new Result(status, output.toString());
    }
}
