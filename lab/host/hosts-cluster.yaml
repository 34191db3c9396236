# A cluster for `slipway create`. `./dev up --bare --with hosts` writes this beside its NodeClass.
apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata:
  name: hosts
spec:
  kubernetesVersion: 1.34.3
  controlPlane:
    replicas: 3
    template:
      spec: {nodeClassName: lab-hosts}
    endpoint:
      host: 10.77.0.50
      virtualIP: {}
  etcd:
    version: 3.5.16
  network:
    podCIDRs: [10.244.0.0/16]
---
apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: hosts-workers
spec:
  replicas: 1
  template:
    spec:
      clusterName: hosts
      nodeClassName: lab-hosts
  rollout:
    minReadyFor: 5s
