package dev.slipway.lab.core;

import dev.slipway.lab.fault.FaultKind;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One of the lab's ready-made load balancers, and the instances that are registered with it. */
public final class Balancer {
    public static final int PORT = 6443;

    /** lab/host/lib/network.sh gives the bridge the addresses that follow from these two. */
    private static final List<String> CLOUDS = List.of("aws", "gce", "azure");

    private static final int PER_CLOUD = 8;

    private final String cloud;
    private final int number;
    private final InstantSource clock;
    private final Map<Target, Member> members = new LinkedHashMap<>();

    private volatile @Nullable String installation;

    public record Target(Instance instance, int port) {
        public boolean isReachable() {
            return instance.state() == State.RUNNING && !instance.suffers(FaultKind.PARTITION);
        }
    }

    /** @param endsAt null until it is removed; then, when its connections are reset */
    public record Member(
            Target target, Instant since, @Nullable Instant endsAt, TargetHealth health) {
        /** An instance that is not real has no server to ask, and passes while it can be reached. */
        public boolean isHealthy() {
            return target.instance().isReal() ? health.isPassing() : target.isReachable();
        }

        private Member endingAt(Instant end) {
            return new Member(target, since, end, health);
        }
    }

    private Balancer(String cloud, int number, InstantSource clock) {
        this.cloud = cloud;
        this.number = number;
        this.clock = clock;
    }

    static List<Balancer> all(InstantSource clock) {
        return CLOUDS.stream()
                .flatMap(cloud ->
                        IntStream.rangeClosed(1, PER_CLOUD).mapToObj(number -> new Balancer(cloud, number, clock)))
                .toList();
    }

    public String cloud() {
        return cloud;
    }

    public int number() {
        return number;
    }

    public String name() {
        return "api-" + number;
    }

    public String address() {
        return "10.77.0." + (CLOUDS.indexOf(cloud) + 1) + number;
    }

    /** The installation that its tag names, if that is not the account's usual one. */
    public Optional<String> installation() {
        return Optional.ofNullable(installation);
    }

    public void tagFor(@Nullable String installation) {
        this.installation = installation;
    }

    /** Azure's internal balancers do. The others are set up as the manual says, so that a member can reach itself. */
    public boolean dropsHairpins() {
        return cloud.equals("azure");
    }

    public synchronized void add(Target target) {
        if (!has(target)) {
            members.put(target, new Member(target, clock.instant(), null, new TargetHealth()));
        }
    }

    /** Its open connections stay. */
    public synchronized void remove(Target target) {
        members.computeIfPresent(target, (unused, member) -> member.endingAt(Instant.MAX));
    }

    /** Its open connections are reset after the delay. */
    public synchronized void drain(Target target, Duration delay) {
        if (has(target)) {
            members.computeIfPresent(
                    target, (unused, member) -> member.endingAt(clock.instant().plus(delay)));
        }
    }

    public boolean has(Target target) {
        return targets().contains(target);
    }

    /** With those that have been removed and may still have connections. A terminated instance leaves by itself. */
    public synchronized List<Member> members() {
        members.values()
                .removeIf(member -> member.target().instance().state() == State.TERMINATED
                        || (member.endsAt() != null && !clock.instant().isBefore(member.endsAt())));
        return List.copyOf(members.values());
    }

    /** Those that get new connections. When none is healthy, AWS and GCE try them all, and Azure none. */
    public List<Target> serving() {
        List<Target> healthy = members().stream()
                .filter(member -> member.endsAt() == null && member.isHealthy())
                .map(Member::target)
                .toList();
        return healthy.isEmpty() && !cloud.equals("azure") ? targets() : healthy;
    }

    public List<Target> targets() {
        return members().stream()
                .filter(member -> member.endsAt() == null)
                .map(Member::target)
                .toList();
    }
}
