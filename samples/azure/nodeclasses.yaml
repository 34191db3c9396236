# How the control plane's machines are made. The operator runs on them, and has their cloud identity.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: prod-control-plane
spec:
  azure:
    subscriptionID: 11111111-2222-3333-4444-555555555555  # EDIT SUBSCRIPTION: the subscription's ID
    resourceGroup: nodes
    location: westeurope  # EDIT LOCATION: the location, such as westeurope
    image: {urn: "Canonical:ubuntu-24_04-lts:server:latest"}
    subnetIDs:
      - /subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/nodes/providers/Microsoft.Network/virtualNetworks/prod/subnets/nodes
    securityGroupID: /subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/nodes/providers/Microsoft.Network/networkSecurityGroups/prod
    # This identity has the operator's roles. Only pods on the host's network can reach it.
    managedIdentityIDs:
      - /subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/nodes/providers/Microsoft.ManagedIdentity/userAssignedIdentities/prod-control-plane
  # Slipway takes the first size that has capacity.
  instanceTypes: [Standard_D2s_v5, Standard_D2as_v5]
  # etcd needs a disk with low latency.
  rootDisk: {size: 128Gi, type: Premium_LRS}
  #+ kubelet: {cloudProvider: External}
  #+ files: [{path: /etc/kubernetes/azure.json, contentFrom: {configMapKeyRef: {name: cloud-config, key: azure.json}}}]
---
# Workers have no cloud identity, so nothing that runs on them can change your cloud.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: prod-workers
spec:
  azure:
    subscriptionID: 11111111-2222-3333-4444-555555555555
    resourceGroup: nodes
    location: westeurope
    image: {urn: "Canonical:ubuntu-24_04-lts:server:latest"}
    subnetIDs:
      - /subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/nodes/providers/Microsoft.Network/virtualNetworks/prod/subnets/nodes
    securityGroupID: /subscriptions/11111111-2222-3333-4444-555555555555/resourceGroups/nodes/providers/Microsoft.Network/networkSecurityGroups/prod
  instanceTypes: [Standard_D2s_v5, Standard_D2as_v5]
  #+ kubelet: {cloudProvider: External}
