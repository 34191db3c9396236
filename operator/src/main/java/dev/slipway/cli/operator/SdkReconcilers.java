package dev.slipway.cli.operator;

import static java.util.Objects.requireNonNull;

import dev.slipway.api.Cluster;
import dev.slipway.api.EtcdCluster;
import dev.slipway.api.EtcdMember;
import dev.slipway.api.EtcdRestore;
import dev.slipway.api.Host;
import dev.slipway.api.Machine;
import dev.slipway.api.MachineSet;
import dev.slipway.api.NodeClass;
import dev.slipway.kube.runtime.SdkReconciler;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Map;

/** One class for each kind, because the SDK tells reconcilers apart by their canonical names. */
final class SdkReconcilers {
    private SdkReconcilers() {}

    @SuppressWarnings("unchecked") // Each is listed under its own kind.
    static <T extends HasMetadata> SdkReconciler<T> of(Class<T> type) {
        Map<Class<?>, SdkReconciler<?>> all = Map.of(
                NodeClass.class, new ForNodeClass(),
                Machine.class, new ForMachine(),
                MachineSet.class, new ForMachineSet(),
                Cluster.class, new ForCluster(),
                Host.class, new ForHost(),
                EtcdCluster.class, new ForEtcdCluster(),
                EtcdMember.class, new ForEtcdMember(),
                EtcdRestore.class, new ForEtcdRestore());
        return (SdkReconciler<T>) requireNonNull(all.get(type));
    }

    private static final class ForNodeClass extends SdkReconciler<NodeClass> {}

    private static final class ForMachine extends SdkReconciler.Finalizing<Machine> {}

    private static final class ForMachineSet extends SdkReconciler.Finalizing<MachineSet> {}

    private static final class ForCluster extends SdkReconciler.Finalizing<Cluster> {}

    private static final class ForHost extends SdkReconciler.Finalizing<Host> {}

    private static final class ForEtcdCluster extends SdkReconciler.Finalizing<EtcdCluster> {}

    private static final class ForEtcdMember extends SdkReconciler.Finalizing<EtcdMember> {}

    private static final class ForEtcdRestore extends SdkReconciler<EtcdRestore> {}
}
