# How the control plane's machines are made. The operator runs on them, and has their cloud identity.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: prod-control-plane
spec:
  gce:
    project: example-project  # EDIT PROJECT: the project's ID
    region: europe-west1  # EDIT REGION: the region, such as europe-west1
    image: {project: ubuntu-os-cloud, family: ubuntu-2404-lts-amd64}
    subnetwork: nodes
    # The firewall rules name these tags.
    networkTags: [slipway, prod-control-plane]
    # This account has the operator's roles. Only pods on the host's network can reach it.
    serviceAccount: {email: prod-control-plane@example-project.iam.gserviceaccount.com}
  instanceTypes: [n2-standard-2]
  #+ kubelet: {cloudProvider: External}
  #+ files: [{path: /etc/kubernetes/cloud.config, contentFrom: {configMapKeyRef: {name: cloud-config, key: cloud.config}}}]
---
# Workers have no cloud identity, so nothing that runs on them can change your cloud.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: prod-workers
spec:
  gce:
    project: example-project
    region: europe-west1
    image: {project: ubuntu-os-cloud, family: ubuntu-2404-lts-amd64}
    subnetwork: nodes
    networkTags: [slipway, prod-workers]
  # Slipway takes the first type that has capacity.
  instanceTypes: [n2-standard-2, e2-standard-2]
  #+ kubelet: {cloudProvider: External}
