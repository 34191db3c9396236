apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: general
spec:
  aws:
    region: eu-west-1
    # Pinned, so that a new image is a commit that can be planned, reviewed and reverted.
    image: {id: ami-0abc1234}
    subnets: {tags: {cluster: prod}}
    securityGroups: {tags: {cluster: prod}}
  instanceTypes: [m7i.large, m6i.large]
