# One master, set up by a plain shell script, with etcd on a disk of its own and a backup every hour.
# Its Nodes wait for AWS's cloud controller manager. samples/aws/cloud-addons.sh shows that controller's permissions
# and manifest, and how to tag the subnets and the security group for it.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: aws-master
spec:
  aws:
    region: eu-west-1
    image: {owner: "136693071363", name: debian-12-amd64-*}
    subnets: {tags: {cluster: prod}}
    securityGroups: {tags: {cluster: prod}}
    # The cloud controller manager gets its permissions from this profile, and its cluster from the tag.
    instanceProfile: control-plane
  tags: {kubernetes.io/cluster/single: owned}
  instanceTypes: [m7i.large]
  os: Debian
  bootstrapFormat: Shell
  packages: [logrotate]
  dataDisks:
    - {name: etcd, size: 20Gi, mountPath: /var/lib/etcd}
  kubelet: {cloudProvider: External}
  scripts:
    beforeJoin: logger "$NODE_NAME is about to become a master"
---
apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata:
  name: single
spec:
  kubernetesVersion: 1.34.3
  controlPlane:
    replicas: 1
    template:
      spec: {nodeClassName: aws-master}
    endpoint:
      host: single-0123456789abcdef.elb.eu-west-1.amazonaws.com
      port: 443
      aws:
        targetGroupARN: arn:aws:elasticloadbalancing:eu-west-1:123456789012:targetgroup/single/0123456789abcdef
    controllerManager:
      args: {cloud-provider: external}
  network:
    podCIDRs: [10.244.0.0/16]
  # The cloud controller manager and a pod network. Until both run, the Nodes stay tainted.
  initialManifests: [{configMapName: single-addons}]
  etcd:
    version: 3.5.33
    backup:
      schedule: 0 * * * *
      s3: {bucket: backups, prefix: single/}
      # Run age-keygen -o key.txt, keep that file safe, and put the public key that it prints here.
      # The backups are then encrypted and hold the cluster's keys. Until then, the Cluster reports BackupKeysMissing.
      # keyRecipients: [age1...]
