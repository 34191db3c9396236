package dev.slipway.kube.hold;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.api.Key;
import dev.slipway.api.Machine;
import dev.slipway.api.Names;
import dev.slipway.kube.ConfigObjects;
import dev.slipway.kube.Controller;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.Store;
import dev.slipway.kube.local.LocalObjects;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HoldGateTest {
    private static final Key MACHINE = new Key("a", "m");

    private final List<Key> reconciled = new ArrayList<>();
    private final List<Key> woken = new ArrayList<>();
    private final Deque<Runnable> queued = new ArrayDeque<>();
    private Instant now = Instant.parse("2027-01-01T00:00:00Z");
    private boolean leads = true;
    private boolean stillLeads = true;
    private boolean cacheLags;
    private int failureCode;
    private Runnable duringReconcile = () -> {};
    private LocalObjects objects;
    private HoldGate gate;
    private Controller controller;
    private Executor executor;

    @BeforeEach
    void start(@TempDir Path directory) {
        objects = new LocalObjects(directory.resolve("objects"), unused -> {}, () -> now);
        Machine machine = new Machine();
        machine.setMetadata(new ObjectMetaBuilder()
                .withNamespace("a")
                .withName("m")
                .withFinalizers("slipway.dev/machine")
                .build());
        objects.create(machine);
        restart();
    }

    @SuppressWarnings("unchecked")
    private void restart() {
        var leadership = new HoldGate.Leadership() {
            @Override
            public boolean leads() {
                return leads;
            }

            @Override
            public boolean stillLeads() {
                return stillLeads;
            }
        };
        ConfigObjects server = intercept(ConfigObjects.class, objects, (method, arguments) -> {
            if (failureCode != 0) {
                throw new KubernetesClientException("no", failureCode, null);
            }
            return null;
        });
        Store<Machine> store = intercept(Store.class, objects.store(Machine.class), (method, arguments) -> {
            if (method.getName().equals("wake")) {
                woken.add((Key) arguments[0]);
            }
            return cacheLags && method.getName().equals("all") ? List.of() : null;
        });
        gate = new HoldGate(Set.of("a", "b"), new HoldLease.Operator("demo", null), server, leadership, () -> now);
        executor = gate.track(queued::add);
        controller = gate.guard(store, key -> {
            reconciled.add(key);
            duringReconcile.run();
            return Duration.ZERO;
        });
    }

    @Test
    void nothingRunsUntilThisProcessLeadsAndHasReadTheLease() {
        leads = false;
        tick();
        assertThat(reconciles()).isFalse();

        leads = true;
        failureCode = 500;
        tick();
        assertThat(reconciles()).isFalse();

        failureCode = 0;
        tick();
        assertThat(reconciles()).isTrue();
        assertThat(woken).contains(MACHINE);
        assertThat(lease().operator()).contains(new HoldLease.Operator("demo", null));
    }

    @Test
    void aSettledOperatorWritesNothing() {
        tick();
        String version = lease().lease().getMetadata().getResourceVersion();
        restart();
        tick();
        assertThat(lease().lease().getMetadata().getResourceVersion()).isEqualTo(version);
    }

    @Test
    void aHoldIsAcknowledgedOnlyAfterTheReconcileAndAllThatItStartedHaveEnded() {
        tick();
        Hold hold = hold("1");
        duringReconcile = () -> {
            executor.execute(() -> executor.execute(() -> {}));
            place(hold);
            tick();
        };
        controller.reconcile(MACHINE);

        for (int task = 0; task < 2; task++) {
            tick();
            assertThat(lease().acknowledges(hold)).isFalse();
            queued.remove().run();
        }
        tick();

        assertThat(lease().acknowledges(hold)).isTrue();
        assertThat(reconciles()).isFalse();
        assertThat(gate.run("a", () -> {})).isFalse();
    }

    @Test
    void anotherNamespacesWorkNeitherStopsNorDelaysTheAcknowledgement() {
        tick();
        place(hold("1"));
        executor.execute(() -> {});
        assertThat(gate.run("b", () -> executor.execute(() -> {}))).isTrue();
        tick();

        assertThat(lease().acknowledges(hold("1"))).isTrue();
        assertThat(gate.isOpen("b")).isTrue();
    }

    @Test
    void anEarlierAcknowledgementDoesNotCountForALaterHold() {
        tick();
        place(hold("1"));
        tick();
        place(null);
        tick();
        gate.run("a", () -> executor.execute(() -> {}));
        place(hold("2"));
        tick();

        assertThat(lease().acknowledges(hold("2"))).isFalse();
    }

    @Test
    void aLeaderThatHasBeenSucceededAcknowledgesNothing() {
        tick();
        stillLeads = false;
        place(hold("1"));
        tick();

        assertThat(lease().acknowledges(hold("1"))).isFalse();
    }

    @Test
    void aNewLeaderObeysAHoldThatItsWatchHasNotShown() {
        tick();
        Optional<Lease> stale = Optional.of(lease().lease());
        place(hold("1"));
        restart();
        gate.tick(key -> stale);

        assertThat(reconciles()).isFalse();
    }

    @Test
    void aDamagedHoldStillHolds() {
        tick();
        objects.patch(lease().lease(), new MergePatch().annotation(HoldLease.HOLD, "true"));
        tick();

        assertThat(reconciles()).isFalse();
        assertThat(gate.holdOn("a").orElseThrow().message()).contains("cannot be read");
    }

    @Test
    void aHoldEndsOnlyOnceTheCachesShowWhatWasCopiedUnderIt() {
        tick();
        place(hold("1"));
        tick();
        cacheLags = true;
        place(null);
        woken.clear();
        tick();
        assertThat(reconciles()).isFalse();

        cacheLags = false;
        tick();
        assertThat(reconciles()).isTrue();
        assertThat(woken).containsExactly(MACHINE);
    }

    @Test
    void withoutTheRightToReadTheLeaseOnlyDeletionsGoOn() {
        failureCode = 403;
        tick();
        assertThat(reconciles()).isFalse();

        objects.delete(objects.get(Machine.class, MACHINE).orElseThrow());
        assertThat(reconciles()).isTrue();
        assertThat(gate.run("a", () -> {})).isFalse();
    }

    @Test
    void theCopyOfAnUnfinishedMoveIsLeftAloneWhenItsNamespaceIsDeleted() {
        objects.patch(
                objects.get(Machine.class, MACHINE).orElseThrow(), new MergePatch().label(Names.ARRIVING, "true"));
        objects.delete(objects.get(Machine.class, MACHINE).orElseThrow());
        tick();

        assertThat(gate.isOpen("a")).isTrue();
        assertThat(reconciles()).isFalse();
    }

    @Test
    void aNamespaceThatWasMovedAwayStaysHeldWhenItIsDeletedAndMadeAgain() {
        tick();
        Hold away = new Hold("1", Hold.MOVED_AWAY, "peer", "moved", Instant.EPOCH);
        place(away);
        tick();
        objects.delete(objects.get(Machine.class, MACHINE).orElseThrow());
        objects.delete(lease().lease());
        failureCode = 403;
        tick();
        assertThat(reconciles()).isFalse();

        failureCode = 0;
        tick();
        assertThat(reconciles()).isFalse();
        assertThat(lease().hold()).contains(away);
    }

    @Test
    void theOperatorsOwnHoldStopsItBeforeItsFirstReconcile() {
        gate.alsoHold(namespace -> Optional.of(hold("own")).filter(unused -> namespace.equals("a")));
        tick();

        assertThat(reconciles()).isFalse();
        assertThat(gate.holdOn("a")).contains(hold("own"));
    }

    private boolean reconciles() {
        reconciled.clear();
        controller.reconcile(MACHINE);
        return !reconciled.isEmpty();
    }

    private void tick() {
        for (int round = 0; round < 3; round++) {
            now = now.plusSeconds(30);
            gate.tick(key -> objects.get(Lease.class, key));
        }
    }

    private static Hold hold(String id) {
        return new Hold(id, "Test", null, "a test", Instant.EPOCH);
    }

    private void place(Hold hold) {
        objects.patch(
                lease().lease(), new MergePatch().annotation(HoldLease.HOLD, hold == null ? null : Json.write(hold)));
    }

    private HoldLease lease() {
        return new HoldLease(objects.get(Lease.class, HoldLease.key("a")).orElseThrow());
    }

    /** @param answer null to let the call through */
    private static <T> T intercept(Class<T> type, Object real, BiFunction<Method, Object[], Object> answer) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    Object own = answer.apply(method, arguments);
                    try {
                        return own == null ? method.invoke(real, arguments) : own;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
