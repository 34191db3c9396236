# How the control plane's machines are made. The operator runs on them, and has their cloud identity.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: prod-control-plane
spec:
  aws:
    region: eu-west-1  # EDIT REGION: the region, such as eu-west-1
    image: {ssmParameter: /aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id}
    subnets: {tags: {cluster: prod}}
    securityGroups: {tags: {cluster: prod}}
    # This profile's role has the operator's permissions. Only pods on the host's network can reach it.
    instanceProfile: prod-control-plane
    # The CSI driver's controller needs the next line, which lets every pod on these machines use the role.
    #+ metadataOptions: {httpPutResponseHopLimit: 2}
  # Slipway takes the first type that has capacity.
  instanceTypes: [m7i-flex.large, m7i.large, m6i.large]
  #+ kubelet: {cloudProvider: External}
  #+ tags: {kubernetes.io/cluster/prod: owned}
---
# Workers have no cloud identity, so nothing that runs on them can change your cloud.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: prod-workers
spec:
  aws:
    region: eu-west-1
    image: {ssmParameter: /aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id}
    subnets: {tags: {cluster: prod}}
    securityGroups: {tags: {cluster: prod}}
  instanceTypes: [m7i-flex.large, m7i.large, m6i.large]
  #+ kubelet: {cloudProvider: External}
  #+ tags: {kubernetes.io/cluster/prod: owned}
