package dev.slipway.lab.real;

import static dev.slipway.lab.TestCloud.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.lab.TestCloud;
import dev.slipway.lab.core.State;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RealGuestTest {
    private static final String LAUNCHER = """
            #!/bin/sh
            echo "$1${3:+ $3}" >>"$2/../../commands"
            case $1 in
              run)
                rm -f "$2/off"
                head -c 70000 /dev/zero
                cat "$2/user-data" "$2/instance.env"
                while [ -d "$2" ] && [ ! -e "$2/off" ]; do sleep 0.05; done ;;
              stop) touch "$2/off" ;;
              destroy) rm -r "$2" ;;
            esac
            """;

    @RegisterExtension
    final TestCloud cloud = new TestCloud(LAUNCHER);

    @Test
    void handsOverItsSettingsAndServesTheLastOfItsConsole() {
        String id = boot();
        String output = cloud.ec2
                .getConsoleOutput(call -> call.instanceId(id).latest(true))
                .output();
        assertThat(new String(Base64.getDecoder().decode(output), UTF_8))
                .hasSize(65_536)
                .endsWith("hi\nINSTANCE_ID=" + id
                        + "\nADDRESS=10.77.1.10\nHOSTNAME=ip-10-77-1-10\nIMAGE=node\nDATA_DISKS=\"xvdb:5\"\n");
    }

    @Test
    void passesEachChangeToTheLauncherInOrder() throws IOException {
        String id = boot();
        cloud.admin.inject(Fault.of(FaultKind.PARTITION).onMachine("a"));
        await().until(() -> commands().contains("partition on"));
        cloud.admin.clearFaults();
        cloud.ec2.rebootInstances(call -> call.instanceIds(id));
        cloud.admin.stop("a");
        cloud.awaitState(id, State.STOPPED);
        cloud.terminate(id);
        assertThat(commands()).containsExactly("run", "partition on", "partition off", "reboot", "stop", "destroy");
        assertThat(cloud.admin.console("a")).contains("INSTANCE_ID");
    }

    @Test
    void isStoppedWhenTheGuestPowersItselfOff() throws IOException {
        String id = boot();
        Files.createFile(cloud.directory.resolve("instances/" + id + "/off"));
        cloud.awaitState(id, State.STOPPED);
        assertThat(cloud.describe(id).stateReason().code()).isEqualTo("Client.InstanceInitiatedShutdown");
    }

    private String boot() {
        String id = cloud.launch(request("a")
                .imageId(TestCloud.NODE_IMAGE)
                .userData("aGkK")
                .blockDeviceMappings(disk -> disk.deviceName("/dev/sdb").ebs(ebs -> ebs.volumeSize(5))));
        await().until(() -> cloud.admin.console("a").contains("DATA_DISKS"));
        return id;
    }

    private List<String> commands() throws IOException {
        return Files.readAllLines(cloud.directory.resolve("commands"));
    }
}
