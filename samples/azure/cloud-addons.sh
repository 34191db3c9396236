#!/bin/bash
# Adds Azure's cloud controller manager and its disk CSI driver to a directory that slipway init wrote.
# Run it from the root of the checkout, before slipway create: samples/azure/cloud-addons.sh LOCATION DIR [CLUSTER]
# The control plane's identity needs the role in deploy/azure/cluster-addons.json.
set -euo pipefail
location=${1:?give the location}
directory=${2:?give the directory}
name=${3:-$(basename "$directory")}
subscription=$(az account show --query id --output tsv)
files=$(mktemp -d)
trap 'rm -r "$files"' EXIT
mkdir "$files/addons"

# The controller manager and the CSI driver's controller both read this. It holds no secret.
cat >"$files/azure.json" <<END
{
  "cloud": "AzurePublicCloud",
  "subscriptionId": "$subscription",
  "resourceGroup": "nodes",
  "location": "$location",
  "vmType": "standard",
  "vnetName": "$name",
  "subnetName": "nodes",
  "securityGroupName": "$name",
  "loadBalancerSku": "standard",
  "useInstanceMetadata": true,
  "useManagedIdentityExtension": true,
  "userAssignedIdentityID": "/subscriptions/$subscription/resourceGroups/nodes/providers/Microsoft.ManagedIdentity/userAssignedIdentities/$name-control-plane"
}
END

render() { helm template "$1" "$@" --version 1.34.5 --namespace kube-system --kube-version 1.34.3 >"$files/addons/$1.yaml"; }
# Kubernetes' own controller manager gives each Node its pod range, and the pod network's tunnel needs no routes.
render cloud-provider-azure --repo https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo \
  --set "infra.clusterName=$name,cloudControllerManager.replicas=2" \
  --set-string cloudControllerManager.allocateNodeCidrs=false,cloudControllerManager.configureCloudRoutes=false
render azuredisk-csi-driver --repo https://raw.githubusercontent.com/kubernetes-sigs/azuredisk-csi-driver/master/charts \
  --set controller.runOnControlPlane=true,linux.getNodeInfoFromLabels=true,windows.enabled=false
cat >"$files/addons/storage-class.yaml" <<END
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: disk.csi.azure.com
parameters: {skuName: StandardSSD_LRS}
# A disk stays in one zone, so it is created only once its pod has a node.
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
END

write() { kubectl create configmap "$1" --namespace machines --from-file "$files/$2" --dry-run=client --output yaml >"$directory/$1.yaml"; }
write cloud-config azure.json
write cloud-addons addons
perl -pi -e 's/^( *)#\+ /$1/' "$directory"/{cluster,nodeclasses}.yaml
