# How the machines are made. The operator signs in to Incus with the certificate in the Secret.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: incus
spec:
  incus:
    project: slipway
    type: VirtualMachine  # or Container, with an image that was copied without --vm
    image: {alias: debian-13-cloud}
    network: slipway0
    storagePool: default
  credentials: {secretName: incus}
  instanceTypes: [c2-m2]  # 2 CPUs and 2 GiB
  os: Debian
