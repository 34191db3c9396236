# A cluster on three servers, which also run its pods. It needs no load balancer and no spare server.
# docs/getting-started/hosts.md prepares all that these files name.
apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata:
  name: prod
spec:
  kubernetesVersion: 1.34.3
  controlPlane:
    # Three machines survive the loss of one. One is enough for a trial.
    replicas: 3
    template:
      spec:
        nodeClassName: servers
        # The default effect is NoSchedule, which keeps ordinary pods off these machines.
        taints: [{key: node-role.kubernetes.io/control-plane, effect: PreferNoSchedule}]
    endpoint:
      host: 10.0.1.100  # EDIT ENDPOINT: a free address in the servers' subnet, for the API
      virtualIP: {}
  etcd:
    version: 3.5.16
    # Slipway takes a backup every hour. slipway recover needs one, and the private key that opens it.
    backup:
      s3:
        endpoint: https://nas.example:9000  # EDIT S3_ENDPOINT: the URL of an S3-compatible server for backups
        bucket: example-backups  # EDIT BUCKET: a bucket on that server
        prefix: prod/
        credentialsSecretName: backup-store
      keyRecipients:
        - age12e5vn8sdzpkqnszwaw7622khuppjc679sdcfjgxx2xrzqmrdyyvsentkzh  # EDIT AGE_RECIPIENT: the public key that age-keygen printed
  network:
    # This range and that of Services, 10.96.0.0/12, must not overlap your network. flannel.yaml and kube-proxy.yaml repeat it.
    podCIDRs: [10.244.0.0/16]
  # Slipway applies these once, when the API first serves. After that, you upgrade them.
  initialManifests:
    - configMapName: kube-proxy
    - configMapName: flannel
    - configMapName: coredns
