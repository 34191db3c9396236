package dev.slipway.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The annotations, labels, taints and finalizers that Slipway reads or writes. None may ever be renamed. */
public final class Names {
    public static final String GROUP = "slipway.dev";
    public static final String VERSION = "v1alpha1";

    public static final String PAUSED = "slipway.dev/paused";
    public static final String ORPHAN = "slipway.dev/orphan";
    /** On a Machine, this powers the instance off and keeps it off. */
    public static final String STOP = "slipway.dev/stop";

    /** On an EtcdCluster, each new value asks for one backup. */
    public static final String BACKUP_REQUEST = "slipway.dev/backup-request";
    /** On an EtcdCluster, this records the current or last restore, as JSON. */
    public static final String RESTORE = "slipway.dev/restore";

    public static final String PRE_DRAIN_HOOK = "pre-drain.hook.slipway.dev/";
    public static final String PRE_TERMINATE_HOOK = "pre-terminate.hook.slipway.dev/";

    /** On a Machine, this is the launch record, as JSON. */
    public static final String LAUNCH = "slipway.dev/launch";
    /** This is the {@code KIND/NAME} of the object's maker. Unlike an owner reference, it survives a restore. */
    public static final String PARENT = "slipway.dev/parent";

    /** On a Machine that has a parent, this is the ID of the revision to launch. */
    public static final String REVISION = "slipway.dev/revision";

    /** This is both the label that names a Machine's MachineSet and the finalizer of a MachineSet. */
    public static final String MACHINE_SET = "slipway.dev/machine-set";

    /** On a MachineSet, this records its revisions, failures and zones, as JSON. */
    public static final String SET_STATE = "slipway.dev/state";

    /** On a MachineSet, this lists the Machines that it is deleting, as JSON, until its next decision. */
    public static final String REMOVING = "slipway.dev/removing";

    /** A MachineSet writes this on a Machine to cancel a deletion. The new resource version fails the pending delete. */
    public static final String REPRIEVED = "slipway.dev/reprieved";

    /** On a MachineSet or an EtcdCluster, this asks for a Machine for each of its instances that has none. */
    public static final String ADOPT = "slipway.dev/adopt";

    /** The cluster autoscaler writes this on the Machine that the next scale-in should delete first. */
    public static final String DELETE_MACHINE = "slipway.dev/delete-machine";

    /** On a Machine or its Node, this exempts the Machine from rollouts, expiry and repair. */
    public static final String DO_NOT_DISRUPT = "slipway.dev/do-not-disrupt";

    /** On a Machine, each new value asks for one reboot. A MachineSet writes the time as the value. */
    public static final String REBOOT = "slipway.dev/reboot";

    /** On a Machine, this is the last value of {@link #REBOOT} that was acted on. */
    public static final String REBOOTED = "slipway.dev/rebooted";

    /** On a Machine, this says why the cloud is taking the instance away. The Machine is drained and replaced. */
    public static final String INTERRUPTED = "slipway.dev/interrupted";

    /** When the cloud's maintenance of a Machine's instance starts, until that is near enough for {@link #INTERRUPTED}. */
    public static final String MAINTENANCE_AT = "slipway.dev/maintenance-at";

    /** A machine puts this on its own Node while its cloud announces an interruption. */
    public static final String INTERRUPTION_NOTICE = "slipway.dev/interruption-notice";

    public static final String MACHINE_FINALIZER = "slipway.dev/machine";

    /** The cluster autoscaler finds a Node's Machine by this annotation and the next. */
    public static final String NODE_MACHINE = "slipway.dev/machine";

    public static final String NODE_MACHINE_NAMESPACE = "slipway.dev/cluster-namespace";

    /** On a Cluster's Node, this names the cloud, account and region that know whether the instance exists. */
    public static final String NODE_ACCOUNT = "slipway.dev/account";
    /** On a Node, Machine or MachineSet, this lists the labels, annotations and taints that Slipway put there. */
    public static final String OWNED = "slipway.dev/owned";

    public static final String NODE_DRAIN_STARTED = "slipway.dev/drain-started";
    public static final String NODE_DETACH_STARTED = "slipway.dev/detach-started";

    /** On a Node, this is when Slipway last cordoned it. It is absent if somebody else cordoned the Node. */
    public static final String NODE_CORDONED = "slipway.dev/cordoned";
    /** The kubelet registers with this taint, which keeps pods off until the Machine's labels and taints are on. */
    public static final String UNLINKED_TAINT = "slipway.dev/unlinked";

    /** A Node has this label, {@code pending} or {@code exit-STATUS}, until its afterJoin script succeeds. */
    public static final String AFTER_JOIN = "slipway.dev/after-join";

    public static final String AFTER_JOIN_PENDING = "pending";

    public static final String BOOTSTRAP_GROUP = "system:bootstrappers:slipway";

    public static final String ETCD_FINALIZER = "slipway.dev/etcd";

    /** On an EtcdCluster, this is the ledger, as JSON. */
    public static final String ETCD_LEDGER = "slipway.dev/etcd";

    /** On an EtcdCluster, this lists the Secrets that may carry its {@link #ETCD_IN_USE} finalizer. */
    public static final String ETCD_HELD_SECRETS = "slipway.dev/held-secrets";

    /** Followed by an EtcdCluster's name, this is the finalizer on the Secrets and NodeClasses that it needs. */
    public static final String ETCD_IN_USE = "in-use.etcd.slipway.dev/";

    /** Backups were made under the keys in a Secret that has this, so the Secret outlives its cluster. */
    public static final String NEEDED_BY_BACKUPS = "slipway.dev/needed-by-backups";

    public static final String ETCD_CLUSTER = "slipway.dev/etcd-cluster";
    public static final String ETCD_MEMBER = "slipway.dev/etcd-member";

    /** On the client Secret, this is the ID of the etcd cluster that clients were told about. */
    public static final String ETCD_CLUSTER_ID = "slipway.dev/etcd-cluster-id";

    /** On an etcd Machine, this records its etcd version, quota and certificate dates, as JSON. */
    public static final String ETCD_FACTS = "slipway.dev/etcd-facts";

    public static final String ETCD_HOOK = PRE_TERMINATE_HOOK + "etcd";

    /** A restore writes this on each etcd Machine that it has set aside. */
    public static final String RETIRED = "slipway.dev/retired";

    public static final String CLUSTER_FINALIZER = "slipway.dev/cluster";
    public static final String ENDPOINT_HOOK = PRE_DRAIN_HOOK + "endpoint";
    public static final String API_SERVER = "slipway.dev/api-server";

    public static final String HOST_FINALIZER = "slipway.dev/host";

    /** On a Host, this records the current or last claim, as JSON. */
    public static final String CLAIM = "slipway.dev/claim";

    /** On a Host, this names an instance that is to count as terminated before its server has been cleaned. */
    public static final String GIVE_UP = "slipway.dev/give-up";

    /** This label is on the copies of an unfinished move. No operator acts on them. */
    public static final String ARRIVING = "slipway.dev/arriving";

    /** On a Machine that was copied from another cluster, this is when it was first created. */
    public static final String CREATED = "slipway.dev/created";

    private Names() {}

    public static boolean isArriving(HasMetadata object) {
        Map<String, String> labels = object.getMetadata().getLabels();
        return labels != null && labels.containsKey(ARRIVING);
    }

    /** An on/off annotation is on when it is present, unless its value is {@code false}. */
    public static boolean isSet(HasMetadata object, String annotation) {
        String value = annotation(object, annotation);
        return value != null && !value.equalsIgnoreCase("false");
    }

    public static @Nullable String annotation(HasMetadata object, String annotation) {
        Map<String, String> annotations = object.getMetadata().getAnnotations();
        return annotations == null ? null : annotations.get(annotation);
    }

    public static String of(HasMetadata object) {
        return object.getMetadata().getName();
    }
}
