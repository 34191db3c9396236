# A cluster that manages itself, on the lab's AWS. `./dev up --bare` prints the command that creates it.
apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata:
  name: demo
spec:
  kubernetesVersion: 1.34.3
  controlPlane:
    replicas: 3
    template:
      spec: {nodeClassName: control-plane}
    endpoint:
      host: 10.77.0.18
      aws:
        targetGroupARN: arn:aws:elasticloadbalancing:eu-west-1:123456789012:targetgroup/api-8/0a00000000000008
  etcd:
    version: 3.5.16
    # Without backups the Cluster reports BackupMissing. age-keygen -o key.txt prints the public key for keyRecipients.
    # backup: {s3: {bucket: backups, prefix: demo/}, keyRecipients: [age1...]}
  network:
    podCIDRs: [10.244.0.0/16]
