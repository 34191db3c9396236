# One instance, which joins the cluster as the Node worker-1.
apiVersion: slipway.dev/v1alpha1
kind: Machine
metadata:
  name: worker-1
spec:
  nodeClassName: lab
