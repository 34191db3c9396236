# A pool of workers. Slipway keeps this many, and replaces any that fails.
apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: prod-workers
spec:
  replicas: 2
  template:
    spec:
      clusterName: prod
      nodeClassName: incus
