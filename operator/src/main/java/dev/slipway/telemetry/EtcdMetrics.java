package dev.slipway.telemetry;

import dev.slipway.api.Condition;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.Formats;
import io.fabric8.kubernetes.api.model.Quantity;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gauges for each etcd cluster and member, from their statuses. A figure that is not known has no series. */
public final class EtcdMetrics {
    private final MeterRegistry meters;
    private final List<Runnable> refreshers = new ArrayList<>();

    public EtcdMetrics(MeterRegistry meters, Supplier<List<EtcdCluster>> clusters, Supplier<List<EtcdMember>> members) {
        this.meters = meters;
        Function<EtcdCluster, Tags> ofCluster = cluster -> Tags.of(
                "namespace",
                cluster.getMetadata().getNamespace(),
                "etcd_cluster",
                cluster.getMetadata().getName());
        Function<EtcdMember, Tags> ofMember = member -> Tags.of(
                "namespace",
                member.getMetadata().getNamespace(),
                "etcd_cluster",
                member.getSpec().etcdClusterName(),
                "member",
                member.getMetadata().getName());
        gauge(
                "voters",
                "Members that vote",
                clusters,
                ofCluster,
                cluster -> cluster.getStatus().voters());
        gauge(
                "healthy.voters",
                "Voters that served a linearizable read",
                clusters,
                ofCluster,
                cluster -> cluster.getStatus().healthyVoters());
        gauge(
                "quorum.margin",
                "How many more voters can fail; negative once quorum is lost",
                clusters,
                ofCluster,
                cluster -> cluster.getStatus().failureTolerance());
        gauge(
                "alarms",
                "Kinds of alarm that are active",
                clusters,
                ofCluster,
                cluster -> cluster.getStatus().alarms().size());
        gauge(
                "stalled",
                "1 while the cluster needs somebody to act",
                clusters,
                ofCluster,
                cluster -> Condition.find(cluster.getStatus().conditions(), Condition.STALLED)
                                .filter(Condition::holds)
                                .isPresent()
                        ? 1
                        : 0);
        gauge(
                "ca.expiry.timestamp.seconds",
                "When the CA's certificate expires",
                clusters,
                ofCluster,
                cluster -> seconds(cluster.getStatus().caExpiresAt()));
        gauge(
                "client.certificate.expiry.timestamp.seconds",
                "When the client Secret's certificate expires",
                clusters,
                ofCluster,
                cluster -> seconds(cluster.getStatus().clientCertificateExpiresAt()));
        gauge(
                "member.certificate.expiry.timestamp.seconds",
                "When the member's certificates expire",
                members,
                ofMember,
                member -> seconds(member.getStatus().certificateExpiresAt()));
        gauge(
                "member.database.bytes",
                "The size of the member's database, to two figures",
                members,
                ofMember,
                member -> bytes(member.getStatus().databaseSize()));
    }

    /** Call every few seconds. */
    public synchronized void refresh() {
        refreshers.forEach(Runnable::run);
    }

    private <T> void gauge(
            String name,
            String description,
            Supplier<List<T>> objects,
            Function<T, Tags> tags,
            Function<T, @Nullable Number> value) {
        MultiGauge gauge = MultiGauge.builder("slipway.etcd." + name)
                .description(description)
                .register(meters);
        refreshers.add(() -> {
            List<MultiGauge.Row<?>> rows = new ArrayList<>();
            for (T object : objects.get()) {
                Optional.ofNullable(value.apply(object))
                        .ifPresent(number -> rows.add(MultiGauge.Row.of(tags.apply(object), number)));
            }
            gauge.register(rows, true);
        });
    }

    private static @Nullable Number seconds(@Nullable String time) {
        return Formats.time(time).map(Instant::getEpochSecond).orElse(null);
    }

    private static @Nullable Number bytes(@Nullable String size) {
        return size == null ? null : new Quantity(size).getNumericalAmount();
    }
}
