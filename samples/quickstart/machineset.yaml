# Two workers. Edit this or the NodeClass, and they are replaced one at a time.
apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: workers
spec:
  replicas: 2
  template:
    spec:
      nodeClassName: lab
  rollout:
    minReadyFor: 5s
