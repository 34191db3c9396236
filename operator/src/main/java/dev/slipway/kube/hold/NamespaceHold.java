package dev.slipway.kube.hold;

import dev.slipway.api.Key;
import dev.slipway.api.Names;
import dev.slipway.kube.ApiErrors;
import dev.slipway.kube.Json;
import dev.slipway.kube.MergePatch;
import dev.slipway.kube.StaleException;
import dev.slipway.kube.Store;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes one namespace while it is held, acknowledges the hold, and opens the namespace again afterwards. */
final class NamespaceHold {
    private static final Logger log = LoggerFactory.getLogger(NamespaceHold.class);
    private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(2);
    private static final Duration AFTER_A_REFUSAL = Duration.ofSeconds(10);

    final Activity activity = new Activity();

    private final String namespace;
    private final HoldGate.Context context;
    private volatile @Nullable Hold hold;

    /** Deleting a namespace takes the operator's RoleBinding first, and its Machines must still be terminated. */
    private volatile boolean onlyDeletions;

    private @Nullable HoldLease lease;
    private boolean isRead;
    private boolean isPublished;
    private @Nullable String cachedVersion;
    private boolean cachesMayLag;
    private Instant retryAt = Instant.EPOCH;
    private @Nullable String lastFailure;

    NamespaceHold(String namespace, HoldGate.Context context) {
        this.namespace = namespace;
        this.context = context;
    }

    Optional<Hold> hold() {
        // A namespace that does not exist gives the same refusal, and is no cause for an alert.
        if (onlyDeletions
                && !activity.isOpen()
                && context.stores().stream().flatMap(this::cached).findAny().isPresent()) {
            return Optional.of(new Hold(
                    "forbidden",
                    "Forbidden",
                    null,
                    "it may not read the Lease " + HoldLease.key(namespace)
                            + "; bind the ClusterRole slipway-watched-namespace to it in this namespace",
                    Instant.EPOCH));
        }
        return Optional.ofNullable(hold);
    }

    boolean mayAct() {
        return activity.isOpen() || onlyDeletions;
    }

    void run(Optional<? extends HasMetadata> object, Runnable reconcile) {
        boolean isDeleted = object.filter(HasMetadata::isMarkedForDeletion).isPresent();
        activity.run(() -> onlyDeletions && isDeleted, reconcile);
    }

    void tick(Optional<Lease> cached) {
        Instant now = context.clock().instant();
        try {
            // This closes the namespace even while the Lease cannot be read.
            if (mayAct()) {
                ownHold().ifPresent(this::close);
            }
            if (now.isBefore(retryAt)) {
                return;
            }
            String version = cached.map(NamespaceHold::version).orElse(null);
            if (!isRead || !Objects.equals(version, cachedVersion)) {
                read();
                cachedVersion = version;
            }
            Optional<Hold> asked = lease == null ? movedAway() : lease.hold();
            asked.or(this::ownHold).ifPresentOrElse(this::close, this::open);
            write(asked);
        } catch (StaleException e) {
            isRead = false;
            // Creating the Lease in a namespace that does not exist fails in this way too, and would at every tick.
            retryAt = lease == null ? now.plus(AFTER_A_FAILURE) : now;
        } catch (KubernetesClientException e) {
            failed(e);
        }
    }

    /** The moved machines outlive the Lease and the namespace, so only removing the annotation ends this hold. */
    private Optional<Hold> movedAway() {
        return Optional.ofNullable(hold).filter(found -> found.isFor(Hold.MOVED_AWAY));
    }

    private Optional<Hold> ownHold() {
        return context.ownHolds().stream()
                .flatMap(own -> own.in(namespace).stream())
                .findFirst();
    }

    private void read() {
        isRead = false;
        try {
            lease = context.objects()
                    .get(Lease.class, HoldLease.key(namespace))
                    .map(HoldLease::new)
                    .orElse(null);
            isRead = true;
            // A standby does not see a hold, and may take over just as it ends.
            cachesMayLag |= lease != null && Names.annotation(lease.lease(), HoldLease.ACKNOWLEDGED) != null;
            onlyDeletions = false;
        } catch (KubernetesClientException e) {
            if (e.getCode() == 403
                    && !onlyDeletions
                    && movedAway().isEmpty()
                    && ownHold().isEmpty()) {
                onlyDeletions = true;
                wakeAll();
            }
            throw e;
        }
    }

    private void close(Hold why) {
        onlyDeletions = false;
        activity.setOpen(false);
        cachesMayLag = true;
        Hold before = hold;
        if (before == null || !before.id().equals(why.id())) {
            log.warn("The namespace {} is held: {}", namespace, why.message());
        }
        hold = why;
    }

    /** Each kind has its own watch, so the end of a hold can be seen before the objects that were copied under it. */
    private void open() {
        if (activity.isOpen()) {
            return;
        }
        if (cachesMayLag && !context.stores().stream().allMatch(this::hasCaughtUp)) {
            return;
        }
        if (ownHold().isPresent()) {
            return;
        }
        if (hold != null) {
            log.info("The namespace {} is no longer held", namespace);
        }
        hold = null;
        activity.setOpen(true);
        wakeAll();
    }

    private boolean hasCaughtUp(Store<? extends HasMetadata> store) {
        return versions(store.live(namespace, name -> true).stream()).equals(versions(cached(store)));
    }

    private static Map<String, String> versions(Stream<? extends HasMetadata> objects) {
        return objects.collect(Collectors.toMap(Names::of, NamespaceHold::version, (one, other) -> one));
    }

    private void wakeAll() {
        context.stores().forEach(store -> cached(store).map(Key::of).forEach(store::wake));
    }

    private Stream<? extends HasMetadata> cached(Store<? extends HasMetadata> store) {
        return store.all().stream()
                .filter(object -> namespace.equals(object.getMetadata().getNamespace()));
    }

    private void write(Optional<Hold> asked) {
        HoldLease seen = lease;
        if (seen == null) {
            isRead = false;
            context.objects().create(HoldLease.create(namespace, asked.orElse(null)));
            return;
        }
        MergePatch patch = new MergePatch();
        // Any later leader reads the hold before it acts, so this one's word is enough.
        asked.filter(found -> !seen.acknowledges(found)
                        && activity.hasStopped()
                        && context.leadership().stillLeads())
                .ifPresent(found -> patch.annotation(HoldLease.ACKNOWLEDGED, found.id()));
        // Two operators that were both given this namespace must not overwrite each other for ever.
        if (!patch.isEmpty()
                || seen.operator().isEmpty()
                || (!isPublished && !seen.operator().get().equals(context.operator()))) {
            isRead = false;
            context.objects().patch(seen.lease(), patch.annotation(HoldLease.OPERATOR, Json.write(context.operator())));
        }
        isPublished = true;
    }

    private void failed(KubernetesClientException e) {
        retryAt = context.clock().instant().plus(ApiErrors.isRefusal(e) ? AFTER_A_REFUSAL : AFTER_A_FAILURE);
        String why = ApiErrors.describe(e);
        if (!why.equals(lastFailure)) {
            log.warn("The Lease {} cannot be used: {}", HoldLease.key(namespace), why);
        }
        lastFailure = why;
    }

    private static String version(HasMetadata object) {
        return object.getMetadata().getResourceVersion();
    }
}
