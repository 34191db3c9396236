package dev.slipway.kube.local;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.api.Condition;
import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.kube.Controller;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.Store;
import dev.slipway.sim.Yaml;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The threads and the clock are the test's own, so each reconcile happens where the test says. */
class LocalControllersTest {
    private static final Key KEY = new Key("default", "m");

    private final LocalObjects objects = LocalObjects.inMemory(object -> {});
    private final Deque<Runnable> queued = new ArrayDeque<>();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private boolean inScope = true;
    private int reconciles;
    private final LocalControllers controllers =
            new LocalControllers(objects, object -> inScope, queued::add, () -> now);
    private final Store<Machine> machines = controllers.watch(Machine.class, Names.MACHINE_FINALIZER);

    private void start(Controller controller) {
        objects.put(
                Yaml.read(
                        ObjectNode.class,
                        "{apiVersion: slipway.dev/v1alpha1, kind: Machine, metadata: {name: m, namespace: default}, spec: {nodeClassName: c}}"));
        controllers.run(machines, key -> {
            reconciles++;
            return controller.reconcile(key);
        });
        controllers.start(Runnable::run);
    }

    private void after(int seconds) {
        now = now.plusSeconds(seconds);
        for (controllers.tick(); !queued.isEmpty(); controllers.tick()) {
            queued.remove().run();
        }
    }

    private Machine machine() {
        return machines.get(KEY).orElseThrow();
    }

    @Test
    void anObjectHasItsFinalizerByItsFirstReconcileAndIsThenReconciledWhenDueOrChanged() {
        start(key -> Duration.ofSeconds(machine().hasFinalizer(Names.MACHINE_FINALIZER) ? 10 : 1000));
        after(0);
        reconciles = 0;

        after(9);
        assertThat(reconciles).isZero();
        after(1);
        assertThat(reconciles).isOne();
        machines.patch(machine(), new MergePatch().label("a", "1"));
        after(0);
        assertThat(reconciles).isEqualTo(2);
    }

    @Test
    void aWakeDuringAReconcileIsKeptForAfterIt() {
        start(key -> {
            if (reconciles == 3) {
                machines.wake(key);
                controllers.tick();
                assertThat(queued).isEmpty();
            }
            return Duration.ofSeconds(10);
        });
        after(0);

        after(10);

        assertThat(reconciles).isEqualTo(4);
    }

    @Test
    void anObjectOutsideTheScopeIsLeftAsItIsUntilItIsInside() {
        inScope = false;
        start(key -> Duration.ofHours(1));
        after(5);
        assertThat(reconciles).isZero();
        assertThat(machine().getFinalizers()).isEmpty();

        inScope = true;
        after(1);

        assertThat(reconciles).isPositive();
    }

    @Test
    void aDeletedObjectThatOnlyOthersHoldIsNotReconciled() {
        start(key -> Duration.ofSeconds(1));
        machines.patch(machine(), new MergePatch().addFinalizer(machine(), "example.com/hold"));
        machines.delete(machine());

        after(5);

        assertThat(reconciles).isZero();
    }

    @Test
    void aControllerThatKeepsFailingStallsItsObject() {
        start(key -> {
            throw new IllegalStateException();
        });

        after(0);
        after(1);

        assertThat(Condition.find(machine().getStatus().conditions(), Condition.STALLED))
                .hasValueSatisfying(stalled -> assertThat(stalled.reason()).isEqualTo("InternalError"));
    }

    @Test
    void listenersHearOfWhatWasThereAndOfItsEndAndAnIndexFollows() {
        List<Boolean> present = new ArrayList<>();
        machines.onChange(machine -> present.add(machines.get(KEY).isPresent()));
        Function<String, List<Machine>> byClass =
                machines.index("class", machine -> List.of(machine.getSpec().nodeClassName()));
        start(key -> Duration.ofHours(1));
        assertThat(byClass.apply("c")).hasSize(1);

        machines.patch(machine(), new MergePatch().spec("nodeClassName", "d"));
        assertThat(byClass.apply("c")).isEmpty();
        assertThat(byClass.apply("d")).hasSize(1);
        machines.delete(machine());

        assertThat(present).containsExactly(true, true, false);
    }
}
