# A pool that the cluster autoscaler grows from zero. There is no `replicas`, so GitOps does not fight the autoscaler.
apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: batch
spec:
  autoscaling: {min: 0, max: 20}
  zones: [eu-west-1a]
  template:
    spec:
      nodeClassName: lab
      nodeLabels: {example.com/pool: batch}
      taints: [{key: example.com/batch, effect: NoSchedule}]
