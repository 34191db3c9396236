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
      nodeClassName: prod-workers
      # The CSI driver removes this taint once it can attach volumes to the node.
      #+ startupTaints: [{key: ebs.csi.aws.com/agent-not-ready, effect: NoSchedule}]
