# A cluster on AWS, behind a Network Load Balancer.
# docs/getting-started/aws.md prepares all that these files name.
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
        nodeClassName: prod-control-plane
    endpoint:
      host: prod-api-0123456789abcdef.elb.eu-west-1.amazonaws.com  # EDIT ENDPOINT: the load balancer's DNS name
      aws:
        targetGroupARN: arn:aws:elasticloadbalancing:eu-west-1:123456789012:targetgroup/prod-api/0123456789abcdef  # EDIT TARGET_GROUP: the ARN of its target group
  etcd:
    version: 3.5.16
    # Slipway takes a backup every hour. slipway recover needs one, and the private key that opens it.
    backup:
      s3:
        bucket: example-backups  # EDIT BUCKET: the bucket for backups
        region: eu-west-1
        prefix: prod/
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
    # For LoadBalancer Services and volumes. cloud-addons.sh writes this ConfigMap, and enables every line like the next.
    #+ - configMapName: cloud-addons
