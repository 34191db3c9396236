package dev.slipway.lab.e2e.support;

import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * The base of every end-to-end test. Tests run side by side in one lab, so each touches only what it made. A class that
 * ends the lab's operator or changes the whole cluster or cloud must be {@code @Isolated}.
 */
@Execution(ExecutionMode.CONCURRENT)
public abstract class EndToEnd {
    @RegisterExtension
    protected final Lab lab = new Lab();
}
