package dev.slipway.lab.fault;

import static dev.slipway.lab.TestCloud.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.lab.TestCloud;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import software.amazon.awssdk.core.exception.SdkClientException;

class CallFaultsTest {
    @RegisterExtension
    final TestCloud cloud = new TestCloud();

    @Test
    void aLostReplyStillLaunches() {
        FaultStatus fault = cloud.admin.inject(
                Fault.of(FaultKind.LOST_REPLY).onAction("RunInstances").onMachine("a"));
        cloud.launch("b");
        assertThatThrownBy(() -> cloud.launch("a")).isInstanceOf(SdkClientException.class);
        assertThat(cloud.admin.instances("a")).hasSize(1);
        cloud.admin.clear(fault);
        assertThat(cloud.launch("a"))
                .isEqualTo(cloud.admin.instances("a").get(0).id());
    }

    @Test
    void aCallHeldBeforeTakesEffectOnRelease() {
        CompletableFuture<String> launch = heldLaunch(FaultKind.HOLD_BEFORE);
        assertThat(cloud.admin.held()).containsExactly(new HeldCall("RunInstances", List.of("a"), false));
        assertThat(cloud.admin.instances()).isEmpty();
        cloud.admin.release();
        assertThat(launch.join()).isEqualTo(cloud.admin.instances("a").get(0).id());
    }

    @Test
    void aDroppedCallNeverTakesEffect() {
        CompletableFuture<String> launch = heldLaunch(FaultKind.HOLD_BEFORE);
        // The JDK's client repeats a request whose connection closed with no answer.
        await().until(() -> cloud.admin.drop().isEmpty() && launch.isDone());
        assertThat(launch).isCompletedExceptionally();
        assertThat(cloud.admin.details()).isEmpty();
    }

    @Test
    void aCallHeldAfterHasTakenEffectAndEndsWithItsFault() {
        CompletableFuture<String> launch = heldLaunch(FaultKind.HOLD_AFTER);
        String id = cloud.admin.instances("a").get(0).id();
        assertThat(launch).isNotDone();
        cloud.admin.clearFaults();
        assertThat(launch.join()).isEqualTo(id);
    }

    @Test
    void throttlesEveryCallOrThoseAboveARate() {
        cloud.admin.inject(Fault.of(FaultKind.THROTTLE).times(1));
        assertRefused(503, "RequestLimitExceeded", cloud::listed);
        cloud.admin.inject(Fault.of(FaultKind.THROTTLE).perSecond(0.001));
        assertThat(cloud.listed()).isEmpty();
        assertRefused(503, "RequestLimitExceeded", cloud::listed);
        cloud.skip(Duration.ofSeconds(1000));
        assertThat(cloud.listed()).isEmpty();
        assertThat(cloud.admin.calls()).containsExactly(Map.entry("DescribeInstances", 4L));
    }

    @Test
    void eachActionHasItsOwnRateLimit() {
        cloud.admin.inject(Fault.of(FaultKind.RATE_LIMITS));
        assertRefused(503, "RequestLimitExceeded", () -> IntStream.range(0, 200).forEach(i -> cloud.launch("m" + i)));
        assertThat(cloud.listed()).hasSizeGreaterThanOrEqualTo(5);
    }

    @Test
    void aNamedErrorStrikesOnlyItsActionAndAsOftenAsAsked() {
        FaultStatus fault = cloud.admin.inject(Fault.of(FaultKind.ERROR)
                .withCode("UnauthorizedOperation")
                .onAction("RunInstances")
                .times(1));
        assertThat(cloud.listed()).isEmpty();
        assertRefused(403, "UnauthorizedOperation", () -> cloud.launch("a"));
        assertThat(cloud.admin.details()).isEmpty();
        cloud.launch("a");
        assertThat(cloud.admin.hits(fault)).isEqualTo(1);
    }

    @Test
    void aSlowCallTakesEffectOnlyAfterItsDelay() {
        FaultStatus fault = cloud.admin.inject(Fault.of(FaultKind.SLOW).lasting(Duration.ofHours(1)));
        CompletableFuture<String> launch = CompletableFuture.supplyAsync(() -> cloud.launch("a"));
        await().until(() -> cloud.admin.hits(fault) == 1);
        assertThat(cloud.admin.details()).isEmpty();
        assertThat(launch).isNotDone();
    }

    private CompletableFuture<String> heldLaunch(FaultKind kind) {
        cloud.admin.inject(Fault.of(kind).onAction("RunInstances"));
        CompletableFuture<String> launch = CompletableFuture.supplyAsync(() -> cloud.launch("a"));
        await().until(() -> !cloud.admin.held().isEmpty());
        return launch;
    }
}
