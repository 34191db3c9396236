# The control plane runs the operator, which gets its credentials from the instance profile of these machines.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: control-plane
spec:
  aws:
    region: eu-west-1
    image: {id: ami-0a000000000000001}
    subnets: {tags: {cluster: lab}}
    securityGroups: {tags: {cluster: lab}}
    instanceProfile: operator
  instanceTypes: [m7i.large, m6i.large]
  os: Debian

  # The rest is only for the lab, whose instances are containers with no way out to the internet.
  downloads:
    kubernetesMirror: http://10.77.0.1:7080/mirror/kubernetes
    cniMirror: http://10.77.0.1:7080/mirror/cni
    cniVersion: 1.8.0
    etcdMirror: http://10.77.0.1:7080/mirror/etcd
  containerd:
    registries: [{host: registry.lab, mirrors: ["http://10.77.0.1:7080/mirror"]}]
    sandboxImage: lab.local/pause:1
    config:
      plugins:
        io.containerd.grpc.v1.cri:
          # A container may not lower its OOM score.
          restrict_oom_score_adj: true
          # Stands in for a network add-on: a bridge on the node's pod CIDR.
          cni: {conf_template: /etc/containerd/lab-cni.template}
  kubelet:
    config:
      # The disk is the host's, and a full one must not cost the node its pods or its only copy of an image.
      imageGCHighThresholdPercent: 100
      evictionHard: {memory.available: 100Mi, nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%}
