# A pool of workers. Raise replicas by one for each further server that you add to hosts.yaml.
apiVersion: slipway.dev/v1alpha1
kind: MachineSet
metadata:
  name: prod-workers
spec:
  replicas: 0
  template:
    spec:
      clusterName: prod
      nodeClassName: servers
