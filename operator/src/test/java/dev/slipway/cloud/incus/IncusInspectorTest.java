package dev.slipway.cloud.incus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class IncusInspectorTest {
    @Test
    void knowsWhichReleasesShowAVirtualMachinesConsole() {
        assertThat(List.of("0.7", "6.0.0", "6.0.2", "6.1", "6.5"))
                .noneMatch(IncusInspector::showsConsolesOfVirtualMachines);
        assertThat(List.of("6.0.3", "6.0.10", "6.6", "6.10.1", "6.23", "7.0.0"))
                .allMatch(IncusInspector::showsConsolesOfVirtualMachines);
    }
}
