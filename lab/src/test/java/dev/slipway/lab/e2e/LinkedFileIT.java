package dev.slipway.lab.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.Dev;
import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Lab;
import dev.slipway.lab.e2e.support.TestMachine;
import io.fabric8.kubernetes.api.model.HasMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class LinkedFileIT extends EndToEnd {
    @Test
    void underCloudInitAFileReplacesASymbolicLinkAndSparesItsTarget() {
        lab.assumeRealInstances();
        HasMetadata nodeClass = lab.nodeClass(
                "{aws: {image: {id: %s}}, files: [{path: /etc/localtime, content: mine}]}".formatted(Lab.REAL_IMAGE));

        TestMachine machine = lab.machine().createOf(nodeClass).awaitReady();

        assertThat(Dev.run(
                        "exec",
                        machine.name(),
                        "sh",
                        "-c",
                        "cat /etc/localtime; head -c 4 /usr/share/zoneinfo/Etc/UTC"))
                .isEqualTo("mineTZif");
    }
}
