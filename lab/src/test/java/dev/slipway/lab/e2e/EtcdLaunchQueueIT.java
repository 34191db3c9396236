package dev.slipway.lab.e2e;

import static dev.slipway.lab.e2e.support.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.lab.e2e.support.EndToEnd;
import dev.slipway.lab.e2e.support.Installation;
import dev.slipway.lab.e2e.support.TestMachine;
import dev.slipway.lab.fault.Fault;
import dev.slipway.lab.fault.FaultKind;
import dev.slipway.lab.fault.FaultStatus;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Tag("long")
@Isolated("releases every call that the cloud holds")
class EtcdLaunchQueueIT extends EndToEnd {
    private static final int LAUNCHES_AT_ONCE = 6;

    @Test
    void anEtcdMachineIsLaunchedWhileWorkersTakeEveryLaunchThread() throws IOException {
        Installation installation = new Installation(lab);
        installation.operator().start();
        List<TestMachine> workers =
                Stream.generate(installation::machine).limit(LAUNCHES_AT_ONCE).toList();
        List<FaultStatus> holds = workers.stream()
                .map(worker -> worker.suffer(Fault.of(FaultKind.HOLD_BEFORE).onAction("RunInstances")))
                .toList();
        workers.forEach(TestMachine::create);
        workers.forEach(TestMachine::awaitHeldCall);

        TestMachine etcd = installation.machine().create("spec: {role: Etcd}");
        lab.afterwards(lab.cloud()::release);
        eventually(() -> assertThat(etcd.launched()).hasSize(1));

        assertThat(workers)
                .as("a worker whose call has timed out has freed a thread")
                .allSatisfy(worker -> assertThat(worker.status().toString()).doesNotContain("RunInstances"));
        assertThat(holds).allSatisfy(hold -> assertThat(lab.cloud().hits(hold)).isOne());
    }
}
