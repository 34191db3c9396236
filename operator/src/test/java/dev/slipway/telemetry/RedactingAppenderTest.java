package dev.slipway.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.joran.JoranConfigurator;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.joran.spi.JoranException;
import java.io.ByteArrayOutputStream;
import java.net.ConnectException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs through the configuration that is shipped. */
class RedactingAppenderTest {
    @ParameterizedTest
    @ValueSource(strings = {"text", "json"})
    void aLibrarysMessageIsWithheldWhereverItIsButTheRestOfTheTraceStays(String format) throws JoranException {
        LoggerContext context = new LoggerContext();
        context.setMDCAdapter(new LogbackMDCAdapter());
        context.putProperty("slipway.log.format", format);
        JoranConfigurator configurator = new JoranConfigurator();
        configurator.setContext(context);
        configurator.doConfigure(getClass().getResource("/logback.xml"));
        Logger log = context.getLogger(Logger.ROOT_LOGGER_NAME);
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ((OutputStreamAppender<?>) log.getAppender(format)).setOutputStream(output);

        Throwable library = catchThrowable(() -> Integer.parseInt("hunter2"));
        Throwable own = new IllegalStateException("our own words", new RuntimeException(library));
        own.addSuppressed(library);
        own.addSuppressed(new ConnectException("Connection refused"));
        library.initCause(own);
        log.error("A pass of {} failed", "one", own);
        log.error("A library failed: " + library.getMessage(), library);
        log.error("{} was an argument", library, "unused");

        assertThat(output.toString(UTF_8))
                .doesNotContain("hunter2")
                .contains("A pass of one failed", "our own words", "Connection refused", "was an argument")
                .contains("java.lang.NumberFormatException", "parseInt");
    }
}
