package dev.slipway.lab.e2e.support;

import java.util.List;

/** A namespace and an installation name that the lab's operator ignores, for a test that runs operators of its own. */
public final class Installation {
    private final Lab lab;
    private final String name;

    public Installation(Lab lab) {
        lab.awaitProcessorTime();
        this.lab = lab;
        this.name = lab.name("side");
        lab.create("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}".formatted(name));
        lab.create("""
                apiVersion: rbac.authorization.k8s.io/v1
                kind: RoleBinding
                metadata: {name: slipway, namespace: %s}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slipway-watched-namespace}
                subjects: [{kind: ServiceAccount, name: slipway, namespace: slipway-system}]
                """.formatted(name));
    }

    public String name() {
        return name;
    }

    public TestMachine machine() {
        return lab.machineIn(name);
    }

    /** An operator that is not started yet. Make it before the Machines, so that it outlives them. */
    public SideOperator operator(String... flags) {
        return new SideOperator(lab, name, RunningLab.get().url("LAB_API_URL"), lab.kube(), List.of(flags));
    }

    public SideOperator operatorBehind(StallingProxy proxy) {
        return new SideOperator(lab, name, proxy.url(), lab.kube(), List.of());
    }

    /** Gives another API server the namespace, and the operator's rights in it. */
    public void copyTo(SpareApiServer spare) {
        spare.restore(lab.kube().namespaces().withName(name).get());
        spare.restore(lab.kube()
                .rbac()
                .roleBindings()
                .inNamespace(name)
                .withName("slipway")
                .get());
    }

    public SideOperator operatorOn(SpareApiServer spare) {
        return new SideOperator(lab, name, spare.url(), spare.kube(), List.of());
    }
}
