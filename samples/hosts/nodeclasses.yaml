# Machines of this class claim the Hosts that have the label, and log in with the key in the Secret.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: servers
spec:
  hosts:
    selector: {matchLabels: {cluster: prod}}
  credentials: {secretName: ssh}
  os: Debian  # EDIT OS: the servers' system, Debian or Ubuntu
