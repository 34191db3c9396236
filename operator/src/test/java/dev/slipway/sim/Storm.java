package dev.slipway.sim;

import dev.slipway.cloud.CloudException;
import dev.slipway.cloud.StorageException;
import dev.slipway.etcd.client.EtcdException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** A seeded mix of troubles. Each storm has only some of them, since all at once would let little happen. */
final class Storm implements Weather {
    private static final Set<String> CLOUD_CALLS =
            Set.of("launch", "terminate", "stop", "reboot", "retag", "register", "deregister");

    enum Trouble {
        CRASHES,
        STALE_READS,
        MISSED_EVENTS,
        LOST_REPLIES,
        THROTTLING,
        SLOW_CALLS,
        PARTITIONS,
        LAGGING_CLOUD,
        NO_CAPACITY,
        TWO_LEADERS,
        FROZEN_LEADER,
        IMPATIENT_USER,
        SLOW_QUEUE
    }

    final Set<Trouble> troubles = EnumSet.noneOf(Trouble.class);
    private final World world;
    private final Workflow workflow;
    private final Random random;
    private final Consumer<String> story;
    private final int rarity;
    private final Instant end;
    private final Duration queueLag;
    private Instant apiBack = Instant.EPOCH;
    private Instant cloudBack = Instant.EPOCH;
    private Instant deposedExits = Instant.EPOCH;
    private boolean hadTwoLeaders;

    Storm(Workflow workflow, long seed, Consumer<String> story) {
        this.world = workflow.world();
        this.workflow = workflow;
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.story = story;
        this.rarity = 1 + random.nextInt(4);
        this.end = later(30, 200);
        EnumSet.complementOf(EnumSet.of(Trouble.SLOW_QUEUE)).stream()
                .filter(each -> random.nextInt(5) < 2)
                .forEach(troubles::add);
        // From the seed itself, so that every handful of seeds has one.
        this.queueLag = Duration.ofSeconds(3 + seed % 7);
        if (seed % 4 == 0) {
            troubles.add(Trouble.SLOW_QUEUE);
        }
        world.cloud.operationTime = Duration.ofSeconds(random.nextInt(3) == 0 ? 4 : 0);
        world.cloud.readLag = Duration.ofSeconds(troubles.contains(Trouble.LAGGING_CLOUD) ? random.nextInt(90) : 0);
        // A cloud looks for the launch ID before it looks for room.
        world.cloud.refusal = request ->
                world.cloud.vms.stream().noneMatch(vm -> vm.request.identity().equals(request.identity()))
                                && strikes(Trouble.NO_CAPACITY, 2)
                        ? CloudException.Kind.CAPACITY
                        : null;
        story.accept("a storm of " + troubles + " until " + end + "; launches take " + world.cloud.operationTime);
    }

    boolean isOver() {
        return !isBefore(end) && !isBefore(apiBack) && !isBefore(cloudBack) && world.processes.size() == 1;
    }

    boolean hidesTheApi() {
        return isBefore(apiBack);
    }

    boolean hadTwoLeaders() {
        return hadTwoLeaders;
    }

    /** No planner can answer for a fault that comes between its decision and the call that carries it out. */
    private boolean isBetweenDecisions() {
        return world.processes.size() == 1 && world.processes.get(0).calls.isEmpty();
    }

    boolean hurriesTheUser() {
        return isBetweenDecisions() && strikes(Trouble.IMPATIENT_USER, 4);
    }

    void beginSecond() {
        if (world.processes.size() > 1 && !isBefore(deposedExits)) {
            world.endDeposedLeader();
            story.accept("the deposed leader exits");
        }
        if (world.processes.size() == 1 && strikes(Trouble.TWO_LEADERS, 8)) {
            story.accept("a second leader starts");
            hadTwoLeaders = true;
            world.startAnother();
            deposedExits = later(1, 20);
        }
        if (strikes(Trouble.PARTITIONS, 30)) {
            apiBack = later(1, 40);
            story.accept("the API server is out of reach until " + apiBack);
        }
        if (strikes(Trouble.PARTITIONS, 30)) {
            cloudBack = later(1, 40);
            story.accept("the cloud is out of reach until " + cloudBack);
        }
        if (!isBefore(end)) {
            workflow.calm();
        } else if (isBetweenDecisions() && strikes(Trouble.PARTITIONS, 4)) {
            workflow.disturb(random);
        }
        world.cloud.readsFail = isBefore(cloudBack) || strikes(Trouble.THROTTLING, 2);
    }

    @Override
    public void sending(String effect) {
        if (world.processes.size() == 1 && strikes(Trouble.FROZEN_LEADER, 12)) {
            freeze(effect);
        }
    }

    @Override
    public void before(String effect) {
        if (!isEtcd(effect)) {
            sending(effect);
        }
        crashPerhaps("before " + effect);
        boolean cutOff = isBefore(CLOUD_CALLS.contains(effect) || isStorage(effect) ? cloudBack : apiBack);
        if (cutOff && !isEtcd(effect)) {
            throw failure(effect, CloudException.Kind.UNKNOWN_OUTCOME, 504);
        }
        if (strikes(Trouble.THROTTLING, 4)) {
            throw failure(effect, CloudException.Kind.THROTTLED, 429);
        }
    }

    @Override
    public void after(String effect) {
        crashPerhaps("after " + effect);
        if (strikes(Trouble.LOST_REPLIES, 4)) {
            throw failure(effect, CloudException.Kind.UNKNOWN_OUTCOME, 504);
        }
    }

    @Override
    public void beforeRead() {
        if (isBefore(apiBack) || strikes(Trouble.THROTTLING, 4)) {
            throw new ApiFailure(504, "the read timed out");
        }
    }

    @Override
    public Duration watchLag() {
        if (isBefore(apiBack)) {
            return Duration.between(world.clock.instant(), apiBack);
        }
        return Duration.ofSeconds(
                strikes(Trouble.MISSED_EVENTS, 8)
                        ? random.nextInt(30)
                        : strikes(Trouble.STALE_READS, 1) ? 1 + random.nextInt(3) : 0);
    }

    /** It outlasts the storm, since the workflow has to end however slow the queue stays. */
    @Override
    public Duration queueLag() {
        return troubles.contains(Trouble.SLOW_QUEUE) ? queueLag : Duration.ZERO;
    }

    @Override
    public boolean dropsEvent() {
        return troubles.contains(Trouble.MISSED_EVENTS);
    }

    @Override
    public boolean holdsCalls() {
        return strikes(Trouble.SLOW_CALLS, 1) && random.nextInt(4) > 0;
    }

    /** The leader stops with an effect decided, a successor takes over, and then the effect goes out after all. */
    private void freeze(String effect) {
        story.accept("the leader freezes before " + effect + ", and a second starts");
        hadTwoLeaders = true;
        world.whileLeaderIsFrozen(() -> world.run(Duration.ofSeconds(1 + random.nextInt(45))));
        story.accept("it thaws");
        deposedExits = later(1, 3);
    }

    private void crashPerhaps(String when) {
        if (world.processes.stream().noneMatch(process -> process.frozen) && strikes(Trouble.CRASHES, 12)) {
            story.accept("crash " + when);
            throw new Effects.Crash();
        }
    }

    private RuntimeException failure(String effect, CloudException.Kind kind, int code) {
        story.accept(effect + ": " + kind);
        if (CLOUD_CALLS.contains(effect)) {
            return new CloudException(kind, kind.name(), "the cloud says " + kind, null);
        } else if (isEtcd(effect)) {
            return new EtcdException("etcdserver: request timed out");
        }
        return isStorage(effect) ? new StorageException("timed out", null) : new ApiFailure(code, kind.name());
    }

    private static boolean isEtcd(String effect) {
        return effect.startsWith("etcd ");
    }

    private static boolean isStorage(String effect) {
        return effect.endsWith(" object");
    }

    private boolean strikes(Trouble trouble, int oneIn) {
        return troubles.contains(trouble) && isBefore(end) && random.nextInt(oneIn * rarity) == 0;
    }

    private boolean isBefore(Instant time) {
        return world.clock.instant().isBefore(time);
    }

    private Instant later(int least, int most) {
        return world.clock.instant().plusSeconds(random.nextInt(least, most));
    }
}
