# A cluster for `slipway create`. `./dev up --bare --with incus` writes this beside its NodeClass.
apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata:
  name: incus
spec:
  kubernetesVersion: 1.34.3
  controlPlane:
    replicas: 3
    template:
      spec: {nodeClassName: lab-incus}
    endpoint:
      host: 10.78.0.100
      virtualIP: {}
  etcd:
    version: 3.5.16
  network:
    podCIDRs: [10.244.0.0/16]
---
apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: incus-workers
spec:
  replicas: 1
  template:
    spec:
      clusterName: incus
      nodeClassName: lab-incus
  rollout:
    minReadyFor: 5s
