package dev.slipway.machine;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.cloud.Account;
import dev.slipway.cloud.BackgroundCall;
import dev.slipway.cloud.CloudApi;
import dev.slipway.cloud.Instance;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Asks the cloud to change an instance that exists. Each call runs on one of its account's lanes. */
final class InstanceCalls {
    private final Surroundings world;

    InstanceCalls(Surroundings world) {
        this.world = world;
    }

    void retag(Machine machine, Step.Retag step, Memory memory) {
        LaunchRecord launch = step.launch();
        Set<String> dropped = new TreeSet<>(launch.tags().keySet());
        dropped.removeAll(step.tags().keySet());
        Account account = world.account(launch);
        // With the launches, where a fleet's worth of them cannot hold up a termination.
        memory.retag()
                .start(
                        account.launches(),
                        () -> {
                            account.api(launch.account()).retag(step.instanceId(), step.tags(), dropped);
                            return step.tags();
                        },
                        () -> world.machines().wake(Key.of(machine)));
    }

    void tagAsKept(Machine machine, LaunchRecord launch, String instanceId, Memory memory) {
        change(
                machine,
                launch,
                memory.keeping(),
                api -> api.retag(instanceId, Map.of(Instance.KEPT_TAG, "true"), Set.of()));
    }

    void stop(Machine machine, Step.Stop step, Memory memory) {
        change(machine, step.launch(), memory.stopping().call(), api -> api.stop(step.instanceId()));
    }

    void terminate(Machine machine, Step.Terminate step, Memory memory) {
        if (step.warning() != null) {
            world.events().warning(machine, "ForcedTermination", step.warning());
        }
        change(machine, step.launch(), memory.termination(step.instanceId()), api -> api.terminate(step.instanceId()));
    }

    /** Recorded before it is sent: a reboot that is lost does less harm than a second one. */
    void reboot(Machine machine, Step.Reboot step) {
        MergePatch patch = new MergePatch()
                .annotation(Names.REBOOTED, step.request())
                .annotation(RebootPlanner.REBOOTED_FROM, step.before() == null ? null : Json.write(step.before()));
        world.machines().patch(machine, patch);
        if (step.warning() != null) {
            world.events().warning(machine, "ForcedReboot", step.warning());
        }
        Account account = world.account(step.launch());
        lane(machine, account).execute(() -> {
            try {
                account.api(step.launch().account()).reboot(step.instanceId());
                world.events().normal(machine, "Rebooted", "instance " + step.instanceId());
            } catch (RuntimeException e) {
                world.events().warning(machine, "RebootFailed", Failures.describe(e));
            }
        });
    }

    private static Executor lane(Machine machine, Account account) {
        return machine.getSpec().isWorker() ? account.changes() : account.etcdCalls();
    }

    private void change(
            Machine machine, LaunchRecord launch, BackgroundCall<Boolean> call, Consumer<CloudApi> request) {
        Account account = world.account(launch);
        Key key = Key.of(machine);
        call.start(
                lane(machine, account),
                () -> {
                    request.accept(account.api(launch.account()));
                    return true;
                },
                () -> world.machines().wake(key));
    }
}
