package dev.slipway.cli.local;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.core.ConsoleAppender;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Keeps the log off the terminal. It still passes through the appender that withholds secrets. */
final class LogFile {
    private LogFile() {}

    static void use(Path file) {
        forEachAppender(appender -> {
            try {
                appender.setOutputStream(new FileOutputStream(file.toFile(), true));
            } catch (FileNotFoundException e) {
                throw new UncheckedIOException("cannot write " + e.getMessage(), e);
            }
        });
    }

    /** Starting an appender points it at its own target again. */
    static void stop() {
        forEachAppender(ConsoleAppender::start);
    }

    private static void forEachAppender(Consumer<ConsoleAppender<?>> action) {
        if (LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME) instanceof Logger root) {
            root.iteratorForAppenders().forEachRemaining(appender -> {
                if (appender instanceof ConsoleAppender<?> console) {
                    action.accept(console);
                }
            });
        }
    }
}
