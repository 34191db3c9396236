package dev.slipway.api;

import java.util.stream.Stream;

/** The condition reasons that code reads back. Their values are stored in statuses, so they must never change. */
public enum Reason {
    BOOTSTRAP_FAILED("BootstrapFailed"),
    BOOTSTRAP_RETRYING("BootstrapRetrying"),
    CHECK_OVERDUE("CheckOverdue"),
    CLOUD_ACCESS_DENIED("CloudAccessDenied"),
    /** A call failed through a fault of the cloud's, which may pass. */
    CLOUD_UNAVAILABLE("CloudUnavailable"),
    CORDON_REFUSED("CordonRefused"),
    DELETING_CONTROL_PLANE("DeletingControlPlane"),
    DELETING_WORKERS("DeletingWorkers"),
    DRAIN_BLOCKED("DrainBlocked"),
    HANDOFF_REFUSED("HandoffRefused"),
    /** The operator will not delete or restore the cluster that it runs against. */
    HOME_CLUSTER("HomeCluster"),
    INSTANCE_GONE("InstanceGone"),
    INTERRUPTED("Interrupted"),
    KUBECONFIG_REFUSED("KubeconfigRefused"),
    KUBERNETES_REFUSED("KubernetesRefused"),
    /** The cloud refused the launch request itself, so only an edit can help. */
    LAUNCH_REFUSED("LaunchRefused"),
    MEMBER_DOWN("MemberDown"),
    NO_CAPACITY("NoCapacity"),
    NO_CLOUD_CONTROLLER("NoCloudController"),
    NO_MEMBER_AVAILABLE("NoMemberAvailable"),
    NO_POD_NETWORK("NoPodNetwork"),
    /** No Host is free for a successor, and no machine may go first to free one. */
    NO_SPARE_HOST("NoSpareHost"),
    NODE_CLASS_NOT_FOUND("NodeClassNotFound"),
    PAUSED("Paused"),
    QUORUM_LOST("QuorumLost"),
    QUOTA_EXCEEDED("QuotaExceeded"),
    /** This lasts from the drain before a reboot until the Node is back. */
    REBOOTING("Rebooting"),
    /** No Host is free for a successor, so the machine that it replaces goes first. */
    REUSING_HOST("ReusingHost"),
    STOP_REFUSED("StopRefused"),
    /** The cloud has confirmed that nothing runs on a Machine that has the stop annotation. */
    STOPPED("Stopped"),
    TERMINATING("Terminating"),
    TERMINATION_REFUSED("TerminationRefused"),
    UNCLAIMED_INSTANCES("UnclaimedInstances"),
    /** A control-plane Machine has all that it needs, but its API server does not serve. */
    WAITING_FOR_API_SERVER("WaitingForAPIServer"),
    WAITING_FOR_CLOUD("WaitingForCloud"),
    WAITING_FOR_HANDOFF("WaitingForHandoff"),
    WAITING_FOR_HOOK("WaitingForHook"),
    /** A control-plane Machine of the operator's own cluster stays until the operator runs on the others. */
    WAITING_FOR_OPERATOR("WaitingForOperator");

    private final String value;

    Reason(String value) {
        this.value = value;
    }

    public String value() {
        return value;
    }

    public static boolean isAny(String value, Reason... reasons) {
        return Stream.of(reasons).anyMatch(reason -> reason.value.equals(value));
    }
}
