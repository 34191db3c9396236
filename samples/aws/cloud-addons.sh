#!/bin/bash
# Adds AWS's cloud controller manager and the EBS CSI driver to a directory that slipway init wrote.
# Run it from the root of the checkout, before slipway create: samples/aws/cloud-addons.sh DIR [CLUSTER]
set -euo pipefail
directory=${1:?give the directory}
name=${2:-$(basename "$directory")}
region=${AWS_REGION:?set it to the region of the cluster}
charts=$(mktemp -d)
trap 'rm -r "$charts"' EXIT

# For a LoadBalancer Service, the controller manager uses the tagged subnets, and adds rules to an instance's one tagged group.
group=$(aws ec2 describe-security-groups --filters "Name=tag:cluster,Values=$name" --query 'SecurityGroups[0].GroupId' --output text)
read -ra subnets <<<"$(aws ec2 describe-subnets --filters "Name=tag:cluster,Values=$name" --query 'Subnets[].SubnetId' --output text)"
aws ec2 create-tags --resources "${subnets[@]}" "$group" --tags "Key=kubernetes.io/cluster/$name,Value=shared"
aws ec2 create-tags --resources "${subnets[@]}" --tags Key=kubernetes.io/role/elb,Value=1

aws iam put-role-policy --role-name "$name-control-plane" --policy-name cloud-controller-manager --policy-document '{
  "Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Resource": "*",
    "Action": ["ec2:Describe*", "ec2:CreateTags", "ec2:CreateSecurityGroup", "ec2:DeleteSecurityGroup",
      "ec2:AuthorizeSecurityGroupIngress", "ec2:RevokeSecurityGroupIngress"]}]}'
for policy in ElasticLoadBalancingFullAccess service-role/AmazonEBSCSIDriverPolicy; do
  aws iam attach-role-policy --role-name "$name-control-plane" --policy-arn "arn:aws:iam::aws:policy/$policy"
done

# render CHART REPOSITORY VERSION VALUES
render() {
  sed "s/prod/$name/; s/eu-west-1/$region/" "samples/aws/$4.values" >"$charts/values"
  helm template "$1" "$1" --repo "https://$2" --version "$3" --namespace kube-system --values "$charts/values" >"$charts/$4.yaml"
  rm "$charts/values"
}
render aws-cloud-controller-manager kubernetes.github.io/cloud-provider-aws 0.0.11 cloud-controller-manager
render aws-ebs-csi-driver kubernetes-sigs.github.io/aws-ebs-csi-driver 2.64.0 ebs-csi-driver
kubectl create configmap cloud-addons --namespace machines --from-file "$charts" --dry-run=client --output yaml >"$directory/cloud-addons.yaml"
perl -pi -e 's/^( *)#\+ /$1/' "$directory"/{cluster,nodeclasses,workers}.yaml
