apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: edge-workers
spec:
  replicas: 2
  template:
    spec:
      nodeClassName: lab
      clusterName: edge
