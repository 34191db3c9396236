package dev.slipway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunCommandTest {
    @ParameterizedTest
    @CsvSource({
        "--namespaces=a, --installation",
        "--installation=Prod --namespaces=a, --installation must be",
        "--installation=a --namespaces=*, --namespaces must be",
        "--installation=a --namespaces=a --listen=8080, --listen must be",
        "--installation=a --namespaces=a --cloud-rate-scale=0, --cloud-rate-scale must be",
        "--installation=a --namespaces=a --cluster-dns=dns.example, --cluster-dns must be",
        "--installation=a --namespaces=a --cluster-ca-file=pom.xml, --cluster-ca-file must hold"
    })
    void namesTheFlagThatIsWrong(String flags, String complaint) {
        StringWriter errors = new StringWriter();
        assertThat(Main.commandLine().setErr(new PrintWriter(errors)).execute(("run " + flags).split(" ")))
                .isEqualTo(2);
        assertThat(errors.toString().lines().findFirst().orElseThrow()).contains(complaint);
    }
}
