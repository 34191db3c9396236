package dev.slipway.cloud;

import dev.slipway.api.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one account's notices. One is acknowledged only when each of the installation's instances that it names has had
 * it recorded on its Machine, so a crash loses none, and a reader with other credentials still gets those of its Machines.
 */
public final class Notices {
    private static final Logger log = LoggerFactory.getLogger(Notices.class);
    private static final Duration BETWEEN_EMPTY_READS = Duration.ofSeconds(1);
    private static final Duration REMEMBERED_FOR = Duration.ofHours(1);

    private final Feed feed;
    private final Executor executor;
    private final BackgroundCall<Boolean> read;
    private final Map<String, Heard> heard = new ConcurrentHashMap<>();

    private record Heard(String words, Instant at, boolean recorded) {}

    Notices(Feed feed, Executor executor) {
        this.feed = feed;
        this.executor = executor;
        this.read = new BackgroundCall<>(feed.clock());
    }

    /** The words of a notice about this instance that is not yet on its Machine. */
    public Optional<String> unrecorded(String instanceId) {
        return Optional.ofNullable(heard.get(instanceId))
                .filter(notice -> !notice.recorded())
                .map(Heard::words);
    }

    public void recorded(String instanceId) {
        heard.computeIfPresent(instanceId, (id, notice) -> new Heard(notice.words(), notice.at(), true));
    }

    /** Only a recent listing shows whose an instance is. */
    void tick() {
        BackgroundCall.State<Boolean> last = read.state();
        Instant now = feed.clock().instant();
        if (last.isDue(now, Boolean.TRUE.equals(last.result()) ? Duration.ZERO : BETWEEN_EMPTY_READS)
                && feed.inventory().coverage().listedAt().isAfter(now.minus(Coverage.READ_LAG))
                && feed.inventory().size() > 0) {
            read.start(executor, this::readAll, () -> {});
        }
    }

    private boolean readAll() {
        try {
            List<Notice> notices = feed.api().get().notices(feed.installation());
            Instant forgotten = feed.clock().instant().minus(REMEMBERED_FOR);
            heard.values().removeIf(notice -> notice.at().isBefore(forgotten));
            List<Notice> done = new ArrayList<>();
            for (Notice notice : notices) {
                if (deliver(notice)) {
                    done.add(notice);
                }
            }
            if (!done.isEmpty()) {
                feed.api().get().acknowledge(done);
            }
            return !notices.isEmpty();
        } catch (CloudException e) {
            if (e.differsFrom(read.state().error())) {
                log.warn("Could not read the cloud's interruption notices: {}", e.getMessage());
            }
            throw e;
        }
    }

    /** @return whether nobody needs it any more */
    private boolean deliver(Notice notice) {
        boolean done = true;
        for (String id : notice.instanceIds()) {
            Optional<Key> machine = feed.inventory().machineOf(id);
            if (machine.isPresent()
                    && !heard.computeIfAbsent(
                                    id,
                                    unused -> new Heard(
                                            notice.words(), feed.clock().instant(), false))
                            .recorded()) {
                feed.wake().accept(machine.get());
                done = false;
            }
        }
        return done;
    }
}
