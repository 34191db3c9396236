# Two workers of that cluster. They wait until its API serves.
apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: demo-workers
spec:
  replicas: 2
  template:
    spec:
      clusterName: demo
      nodeClassName: workers
  rollout:
    minReadyFor: 5s
