#!/bin/bash
# Adds GCE's controller manager and the persistent disk CSI driver to a directory that slipway init wrote.
# Run it from the root of the checkout, before slipway create: samples/gce/cloud-addons.sh PROJECT DIR [CLUSTER]
# New roles take a few minutes to apply. If a step fails, run the whole script again.
set -euo pipefail
project=${1:?give the project}
directory=${2:?give the directory}
name=${3:-$(basename "$directory")}
files=$(mktemp -d)
trap 'rm -r "$files"' EXIT

if ! said=$(gcloud iam roles create clusterAddons --project "$project" --permissions \
  compute.firewalls.create,compute.firewalls.delete,compute.firewalls.update,compute.networks.updatePolicy,compute.instances.attachDisk,compute.instances.detachDisk 2>&1) &&
  [[ $said != *'already exists'* ]]; then
  echo "$said" >&2
  exit 1
fi
for role in roles/compute.viewer roles/compute.loadBalancerAdmin roles/compute.storageAdmin "projects/$project/roles/clusterAddons"; do
  gcloud projects add-iam-policy-binding "$project" --role "$role" --condition None \
    --member "serviceAccount:$name-control-plane@$project.iam.gserviceaccount.com"
done

# The controller manager finds the project and the network by itself. It opens a LoadBalancer Service's ports on the workers' tag.
printf '%s\n' '[global]' 'multizone = true' 'subnetwork-name = nodes' "node-tags = $name-workers" >"$files/cloud.config"
kubectl kustomize samples/gce/addons | sed "s/--cluster-name=prod/--cluster-name=$name/" >"$files/addons.yaml"

write() { kubectl create configmap "$1" --namespace machines --from-file "$files/$2" --dry-run=client --output yaml >"$directory/$1.yaml"; }
write cloud-config cloud.config
write cloud-addons addons.yaml
perl -pi -e 's/^( *)#\+ /$1/' "$directory"/{cluster,nodeclasses}.yaml
