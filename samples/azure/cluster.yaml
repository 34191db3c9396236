# A cluster on Azure, behind an internal load balancer.
# docs/getting-started/azure.md prepares all that these files name.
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
      host: 10.0.15.250  # EDIT ENDPOINT: the load balancer's address
      azure:
        backendPoolID: /subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/nodes/providers/Microsoft.Network/loadBalancers/prod-api/backendAddressPools/control-plane
  etcd:
    version: 3.5.16
    # Slipway takes a backup every hour. slipway recover needs one, and the private key that opens it.
    backup:
      azureBlob:
        account: examplebackups  # EDIT STORAGE_ACCOUNT: the storage account for backups
        container: backups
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
