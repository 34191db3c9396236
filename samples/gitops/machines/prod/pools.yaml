# An edit to the class rolls this pool first.
apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: early
spec:
  replicas: 1
  template: {spec: {nodeClassName: general}}
  rollout: {minReadyFor: 10m}
---
apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: workers
spec:
  autoscaling: {min: 3, max: 50}
  template: {spec: {nodeClassName: general}}
  rollout: {after: [early], maxSurge: 10%}
  deletionProtection: true
