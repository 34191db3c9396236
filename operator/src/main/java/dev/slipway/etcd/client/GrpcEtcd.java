package dev.slipway.etcd.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.slipway.api.ExceptionMessages;
import dev.slipway.route.Route;
import io.etcd.jetcd.api.AlarmRequest;
import io.etcd.jetcd.api.ClusterGrpc;
import io.etcd.jetcd.api.CompactionRequest;
import io.etcd.jetcd.api.DefragmentRequest;
import io.etcd.jetcd.api.HashKVRequest;
import io.etcd.jetcd.api.HashKVResponse;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.MemberAddRequest;
import io.etcd.jetcd.api.MemberListRequest;
import io.etcd.jetcd.api.MemberPromoteRequest;
import io.etcd.jetcd.api.MemberRemoveRequest;
import io.etcd.jetcd.api.MoveLeaderRequest;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.SnapshotRequest;
import io.etcd.jetcd.api.SnapshotResponse;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.StatusResponse;
import io.fabric8.kubernetes.api.model.Status;
import io.grpc.ChannelCredentials;
import io.grpc.Context;
import io.grpc.HttpConnectProxiedSocketAddress;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.AbstractStub;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Uses jetcd's generated stubs, because its client retries membership calls and buffers whole snapshots. */
public final class GrpcEtcd implements EtcdClient {
    private static final Duration READ = Duration.ofSeconds(3);
    /** This is longer than etcd's own request timeout, so that etcd gets to say why a change failed. */
    private static final Duration CHANGE = Duration.ofSeconds(10);

    private static final Duration WHOLE_DATABASE = Duration.ofMinutes(10);
    private static final Duration SNAPSHOT = Duration.ofHours(1);

    /** The alarms are in the order of their numbers in the protocol, from 1. jetcd's own enum lacks CORRUPT. */
    private static final List<Alarm.Kind> ALARMS = List.of(Alarm.Kind.NOSPACE, Alarm.Kind.CORRUPT);

    /** gRPC logs at INFO in its own format. Without this reference, the logger and its level would be collected. */
    private static final java.util.logging.Logger GRPC_LOG = java.util.logging.Logger.getLogger("io.grpc");

    static {
        GRPC_LOG.setLevel(java.util.logging.Level.WARNING);
    }

    private final ServerCertificate certificate = new ServerCertificate();
    private final ManagedChannel channel;
    private final KVGrpc.KVBlockingStub keys;
    private final ClusterGrpc.ClusterBlockingStub cluster;
    private final MaintenanceGrpc.MaintenanceBlockingStub maintenance;

    public GrpcEtcd(String url, @Nullable ClientTls tls) {
        this(url, tls, Route.DIRECT);
    }

    public GrpcEtcd(String url, @Nullable ClientTls tls, Route route) {
        URI address = URI.create(url);
        channel = NettyChannelBuilder.forAddress(address.getHost(), address.getPort(), credentials(tls))
                // Members are never reached through the proxy that the cloud is reached through.
                .proxyDetector(target -> route.proxyAddress()
                        .map(proxy -> HttpConnectProxiedSocketAddress.newBuilder()
                                .setProxyAddress(proxy)
                                .setTargetAddress((InetSocketAddress) target)
                                .build())
                        .orElse(null))
                .disableRetry()
                .keepAliveTime(30, TimeUnit.SECONDS)
                .build();
        keys = KVGrpc.newBlockingStub(channel);
        cluster = ClusterGrpc.newBlockingStub(channel);
        maintenance = MaintenanceGrpc.newBlockingStub(channel).withInterceptors(certificate);
    }

    @Override
    public Status status() {
        StatusResponse reply = call(maintenance, READ, stub -> stub.status(StatusRequest.getDefaultInstance()));
        return new Status(
                hex(reply.getHeader().getClusterId()),
                hex(reply.getHeader().getMemberId()),
                reply.getLeader() == 0 ? null : hex(reply.getLeader()),
                reply.getVersion(),
                reply.getHeader().getRevision(),
                reply.getRaftIndex(),
                reply.getRaftAppliedIndex(),
                reply.getDbSize(),
                reply.getDbSizeInUse(),
                reply.getIsLearner(),
                reply.getErrorsCount() > 0);
    }

    @Override
    public List<Member> members() {
        // etcd 3.4 has no linearizable member list. After a linearizable read, the member's own list is as good.
        RangeRequest read = RangeRequest.newBuilder()
                .setKey(ByteString.copyFromUtf8("health"))
                .setCountOnly(true)
                .build();
        try {
            call(keys, READ, stub -> stub.range(read));
        } catch (EtcdException e) {
            // etcd checks permissions only after it has caught up with the quorum.
            if (!EtcdException.isUnauthorized(e.getMessage())) {
                throw e;
            }
        }
        return call(cluster, READ, stub -> stub.memberList(MemberListRequest.getDefaultInstance()))
                .getMembersList()
                .stream()
                .map(member -> new Member(
                        hex(member.getID()),
                        member.getName(),
                        List.copyOf(member.getPeerURLsList()),
                        List.copyOf(member.getClientURLsList()),
                        member.getIsLearner()))
                .toList();
    }

    @Override
    public Optional<Instant> certificateExpiry() {
        return certificate.expiry();
    }

    @Override
    public boolean isAdministrator() {
        // etcd checks the role first, and then refuses a revision in the future without hashing anything.
        HashKVRequest request =
                HashKVRequest.newBuilder().setRevision(Long.MAX_VALUE).build();
        try {
            call(maintenance, READ, stub -> stub.hashKV(request));
            return true;
        } catch (EtcdException e) {
            return !EtcdException.isUnauthorized(e.getMessage());
        }
    }

    @Override
    public List<Alarm> alarms() {
        return call(maintenance, READ, stub -> stub.alarm(AlarmRequest.getDefaultInstance())).getAlarmsList().stream()
                .filter(alarm -> alarm.getAlarmValue() > 0 && alarm.getAlarmValue() <= ALARMS.size())
                .map(alarm -> new Alarm(hex(alarm.getMemberID()), ALARMS.get(alarm.getAlarmValue() - 1)))
                .toList();
    }

    @Override
    public String fingerprint() {
        HashKVResponse reply =
                call(maintenance, WHOLE_DATABASE, stub -> stub.hashKV(HashKVRequest.getDefaultInstance()));
        return Integer.toHexString(reply.getHash()) + " at revision "
                + reply.getHeader().getRevision();
    }

    @Override
    public void addLearner(String peerUrl) {
        var request = MemberAddRequest.newBuilder().addPeerURLs(peerUrl).setIsLearner(true);
        call(cluster, CHANGE, stub -> stub.memberAdd(request.build()));
    }

    @Override
    public void promote(String memberId) {
        var request = MemberPromoteRequest.newBuilder().setID(id(memberId));
        call(cluster, CHANGE, stub -> stub.memberPromote(request.build()));
    }

    @Override
    public void remove(String memberId) {
        var request = MemberRemoveRequest.newBuilder().setID(id(memberId));
        call(cluster, CHANGE, stub -> stub.memberRemove(request.build()));
    }

    @Override
    public void moveLeader(String memberId) {
        var request = MoveLeaderRequest.newBuilder().setTargetID(id(memberId));
        call(maintenance, CHANGE, stub -> stub.moveLeader(request.build()));
    }

    @Override
    public void compact(long revision) {
        try {
            var request = CompactionRequest.newBuilder().setRevision(revision).setPhysical(true);
            call(keys, WHOLE_DATABASE, stub -> stub.compact(request.build()));
        } catch (EtcdException e) {
            if (!String.valueOf(e.getMessage()).contains("required revision has been compacted")) {
                throw e;
            }
        }
    }

    @Override
    public void defragment() {
        call(maintenance, WHOLE_DATABASE, stub -> stub.defragment(DefragmentRequest.getDefaultInstance()));
    }

    @Override
    public void disarm(Alarm alarm) {
        var request = AlarmRequest.newBuilder()
                .setAction(AlarmRequest.AlarmAction.DEACTIVATE)
                .setMemberID(id(alarm.memberId()))
                .setAlarmValue(ALARMS.indexOf(alarm.kind()) + 1);
        call(maintenance, CHANGE, stub -> stub.alarm(request.build()));
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        // The call must be cancelled, or a failed upload would leave etcd holding its read transaction open.
        try (Context.CancellableContext scope = Context.current().withCancellation()) {
            Context outer = scope.attach();
            try {
                Iterator<SnapshotResponse> parts =
                        call(maintenance, SNAPSHOT, stub -> stub.snapshot(SnapshotRequest.getDefaultInstance()));
                while (parts.hasNext()) {
                    parts.next().getBlob().writeTo(out);
                }
            } catch (StatusRuntimeException e) {
                throw explain(e);
            } finally {
                scope.detach(outer);
            }
        }
    }

    /** Calls that are under way run to their end. */
    @Override
    public void close() {
        channel.shutdown();
    }

    private static <S extends AbstractStub<S>, T> T call(S stub, Duration within, Function<S, T> call) {
        try {
            return call.apply(stub.withDeadlineAfter(within.toMillis(), TimeUnit.MILLISECONDS));
        } catch (StatusRuntimeException e) {
            throw explain(e);
        }
    }

    /** The message must stay the same from one failure to the next, because it ends up in a status. */
    private static EtcdException explain(StatusRuntimeException failure) {
        if (failure.getStatus().getCode() == io.grpc.Status.Code.DEADLINE_EXCEEDED) {
            return new EtcdException(EtcdException.TIMED_OUT);
        }
        Throwable cause = failure.getCause();
        return new EtcdException(requireNonNullElse(
                cause == null ? failure.getStatus().getDescription() : ExceptionMessages.describe(cause),
                failure.getStatus().getCode().name()));
    }

    private static ChannelCredentials credentials(@Nullable ClientTls tls) {
        if (tls == null) {
            return InsecureChannelCredentials.create();
        }
        try {
            return TlsChannelCredentials.newBuilder()
                    .trustManager(stream(tls.authority()))
                    .keyManager(stream(tls.certificate()), stream(tls.key()))
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static InputStream stream(String pem) {
        return new ByteArrayInputStream(pem.getBytes(UTF_8));
    }

    private static String hex(long id) {
        return Long.toHexString(id);
    }

    private static long id(String hex) {
        return Long.parseUnsignedLong(hex, 16);
    }
}
