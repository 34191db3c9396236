package dev.slipway.nodeclass;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.CapacityType;
import dev.slipway.api.InvalidInputException;
import dev.slipway.api.Key;
import dev.slipway.api.KubernetesVersion;
import dev.slipway.api.MachineSpec;
import dev.slipway.api.NodeClass;
import dev.slipway.api.NodeClassSpec;
import dev.slipway.api.Problem;
import dev.slipway.api.ReadyState;
import dev.slipway.api.Reason;
import dev.slipway.api.ResolvedClass;
import dev.slipway.cloud.Server;
import dev.slipway.kube.Store;
import dev.slipway.target.ConnectionState;
import dev.slipway.target.Discovery;
import dev.slipway.target.Target;
import dev.slipway.target.Targets;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out the revision that a Machine's spec or template gives now. {@code discovery} is of the operator's cluster. */
public record RevisionResolver(
        Store<NodeClass> classes, ContentResolver contents, Discovery discovery, Targets targets) {
    /** Kubernetes supports a kubelet this many minor releases behind its API server. */
    public static final int MAX_KUBELET_SKEW = 3;

    private static final String NOT_READY = "NodeClassNotReady";

    /** Returns the NodeClass only if its status says that its current generation is usable. */
    public Optional<NodeClass> usableClass(Key key) {
        return classes.get(key)
                .filter(nodeClass -> nodeClass.resolvedIfCurrent().isPresent());
    }

    /** @param path the spec's path in its object, such as {@code spec.template.spec} */
    public DesiredRevision resolve(Key owner, MachineSpec spec, String path) {
        return resolve(owner, spec, path, null);
    }

    /** @param kept null to resolve every input afresh */
    public DesiredRevision resolve(Key owner, MachineSpec spec, String path, @Nullable KeptInputs kept) {
        Optional<Problem> unsupported = unsupported(spec, path);
        if (unsupported.isPresent()) {
            return stalled("InvalidSpec", unsupported.get().toString());
        }
        NodeClass nodeClass = classes.get(owner.sibling(spec.nodeClassName())).orElse(null);
        if (nodeClass == null) {
            return stalled(
                    Reason.NODE_CLASS_NOT_FOUND.value(),
                    path + ".nodeClassName: NodeClass " + owner.sibling(spec.nodeClassName())
                            + " does not exist; create it, or correct the name");
        }
        Optional<Problem> misfit = unsupported(spec, nodeClass.getSpec(), path);
        if (misfit.isPresent()) {
            return stalled("InvalidSpec", misfit.get().toString());
        }
        ResolvedClass resolved = nodeClass.resolvedIfCurrent().orElse(null);
        if (resolved == null) {
            return new DesiredRevision.Blocked(unusable(nodeClass, path));
        }
        if (!spec.hasNode()) {
            return build(spec, nodeClass, resolved, null, kept);
        }
        if (!spec.isWorker()) {
            return build(
                    spec, nodeClass, resolved, KubernetesVersion.parse(requireNonNull(spec.kubernetesVersion())), kept);
        }
        Optional<KubernetesVersion> keptVersion = kept == null || spec.kubernetesVersion() != null
                ? Optional.empty()
                : kept.version(spec, nodeClass.getSpec());
        return ofWorker(owner, spec, path, keptVersion, version -> build(spec, nodeClass, resolved, version, kept));
    }

    /** Returns the CA that a worker launched now would trust, or empty while that cannot be read from its cluster. */
    public Optional<String> clusterCaPem(Key owner, MachineSpec spec) {
        try {
            return Targets.clusterOf(owner, spec)
                    .map(cluster -> targets.connectionState(cluster).connected().map(Target::discovery))
                    .orElse(Optional.of(discovery))
                    .map(cluster -> cluster.info().caPem());
        } catch (InvalidInputException | KubernetesClientException e) {
            // resolve() makes the same call, and reports the failure.
            return Optional.empty();
        }
    }

    /** A worker's version defaults to its API server's, and must be within the supported skew of it. */
    private DesiredRevision ofWorker(
            Key owner,
            MachineSpec spec,
            String path,
            Optional<KubernetesVersion> kept,
            Function<KubernetesVersion, DesiredRevision> atVersion) {
        ConnectionState connection =
                Targets.clusterOf(owner, spec).map(targets::connectionState).orElse(null);
        if (connection != null && connection.phase() == ConnectionState.Phase.NOT_FOUND) {
            return stalled(connection.readyState().reason(), path + ".clusterName: " + connection.message());
        }
        if (connection != null && !connection.isConnected()) {
            return new DesiredRevision.Blocked(connection.readyState());
        }
        KubernetesVersion server;
        try {
            server = connection == null ? homeVersion() : connection.version();
        } catch (InvalidInputException e) {
            return stalled("ClusterNotDiscovered", Problem.describe(e.problems()));
        }
        if (server == null) {
            return new DesiredRevision.Blocked(ReadyState.waiting(
                    "WaitingForControlPlane", "waiting for the control plane of Cluster " + spec.clusterName()));
        }
        KubernetesVersion version = spec.kubernetesVersion() == null
                ? kept.orElse(server)
                : KubernetesVersion.parse(spec.kubernetesVersion());
        if (version.minor() > server.minor()) {
            return new DesiredRevision.Blocked(ReadyState.waiting(
                    "WaitingForControlPlane",
                    path + ".kubernetesVersion: waiting for the API server, now " + server + ", to reach 1."
                            + version.minor() + ": a kubelet may not be newer"));
        }
        if (version.minor() < server.minor() - MAX_KUBELET_SKEW) {
            return stalled(
                    "InvalidSpec",
                    path + ".kubernetesVersion: the API server is " + server + ", so use 1."
                            + (server.minor() - MAX_KUBELET_SKEW) + " or later"
                            + kept.map(old -> ", or change spec.rollout.trigger: an edit keeps the pool's " + old)
                                    .orElse(""));
        }
        return atVersion.apply(version);
    }

    /** During an upgrade the operator's API server may be the newest, but the Cluster's status has the oldest. */
    private KubernetesVersion homeVersion() {
        KubernetesVersion answering = discovery.info().version();
        return targets.home()
                .flatMap(targets::cluster)
                .map(cluster -> cluster.getStatus().kubernetesVersion())
                .map(KubernetesVersion::parse)
                .orElse(answering);
    }

    private DesiredRevision build(
            MachineSpec spec,
            NodeClass nodeClass,
            ResolvedClass resolved,
            @Nullable KubernetesVersion version,
            @Nullable KeptInputs kept) {
        NodeClassSpec written = nodeClass.getSpec();
        try {
            NodeClassSpec inlined = contents.inline(nodeClass);
            NodeClassSpec keptSpec = kept == null ? inlined : kept.inlined(spec, written, inlined);
            ResolvedClass keptResolved = kept == null ? resolved : kept.resolved(spec, written, resolved);
            Revision revision = Revision.of(spec, written, keptSpec, keptResolved, version);
            // This must not be stored, since adding the type to the class would give the same ID.
            Optional<String> unlimited = revision.typeWithoutPodLimit();
            if (unlimited.isPresent()) {
                return stalled(
                        "InvalidSpec",
                        "the maxPodsPolicy of NodeClass " + spec.nodeClassName() + " needs the pod limit of "
                                + unlimited.get() + "; add that type to the class's spec.instanceTypes");
            }
            ContentResolver.Copied copied = contents.secrets(Key.of(nodeClass), revision.spec());
            SecretContents secrets = kept == null ? copied.contents() : kept.secrets(copied.contents());
            return new DesiredRevision.Usable(revision.withSecrets(secrets, copied.uids()));
        } catch (InvalidInputException e) {
            return stalled(NOT_READY, "NodeClass " + spec.nodeClassName() + ": " + Problem.describe(e.problems()));
        }
    }

    /** Finds a field that the spec's role needs and lacks, or sets and cannot use. */
    public static Optional<Problem> unsupported(MachineSpec spec, String path) {
        if (spec.roleOrDefault() == MachineSpec.Role.CONTROL_PLANE
                && (spec.clusterName() == null || spec.kubernetesVersion() == null)) {
            return Optional.of(
                    new Problem(
                            path + ".role",
                            "ControlPlane needs clusterName and kubernetesVersion; let a Cluster with spec.controlPlane make such Machines"));
        }
        return RoleInputs.unusedField(spec)
                .map(field -> new Problem(path + "." + field, "a Machine of this role has no Node; remove the field"));
    }

    /** Finds a field that the class's provider cannot use. */
    public static Optional<Problem> unsupported(MachineSpec spec, NodeClassSpec nodeClass, String path) {
        if (nodeClass.hosts() == null) {
            return Optional.empty();
        }
        String message = "has no meaning with NodeClass " + spec.nodeClassName() + ", which has spec.hosts; remove it";
        if (!List.of(Server.INSTANCE_TYPE).containsAll(spec.instanceTypes())) {
            return Optional.of(new Problem(path + ".instanceTypes", message));
        }
        return Optional.ofNullable(spec.capacityType())
                .filter(type -> type != CapacityType.ON_DEMAND)
                .map(unused -> new Problem(path + ".capacityType", message));
    }

    private static ReadyState unusable(NodeClass nodeClass, String path) {
        String name = "NodeClass " + nodeClass.getMetadata().getName();
        ReadyState state = ReadyState.of(nodeClass.getStatus().conditions()).orElse(null);
        if (state == null || !nodeClass.statusIsCurrent()) {
            return ReadyState.waiting(NOT_READY, "waiting for " + name + " to be checked");
        }
        return state.state() == ReadyState.State.STALLED
                ? ReadyState.stalled(NOT_READY, path + ".nodeClassName: " + name + " is unusable: " + state.message())
                : ReadyState.waiting(NOT_READY, "waiting for " + name + ", which is " + state.message());
    }

    private static DesiredRevision stalled(String reason, String message) {
        return new DesiredRevision.Blocked(ReadyState.stalled(reason, message));
    }
}
