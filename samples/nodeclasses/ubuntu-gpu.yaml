# A GPU worker whose image has NVIDIA's driver and container toolkit.
# With the GPU operator in their place, use nvidiaRuntime: Available.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: ubuntu-gpu
spec:
  aws:
    region: eu-west-1
    image: {owner: self, name: ubuntu-nvidia-*}
    subnets: {tags: {cluster: prod}}
    securityGroups: {tags: {cluster: prod}}
  instanceTypes: [g6.xlarge, g5.xlarge]
  rootDisk: {size: 200Gi}
  automaticUpdates: Disabled
  containerd: {nvidiaRuntime: Default}
