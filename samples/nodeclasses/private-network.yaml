# A worker behind a company's proxy, with its CA, time servers and registry.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: private-network
spec:
  aws:
    region: eu-west-1
    image: {id: ami-0abc1234}
    subnets: {tags: {cluster: prod}}
    securityGroups: {tags: {cluster: prod}}
  instanceTypes: [m7i.large]
  proxy:
    http: http://proxy.corp.example:3128
    https: http://proxy.corp.example:3128
    noProxy: [.corp.example, 10.0.0.0/8]
    credentialsFrom: {secretKeyRef: {name: logins, key: proxy}}
  trustedCAs:
    - {name: corp, contentFrom: {secretKeyRef: {name: corp-ca, key: ca.crt}}}
  ntp: {servers: [time1.corp.example, time2.corp.example]}
  containerd:
    registries:
      - {host: docker.io, mirrors: ["https://registry.corp.example/v2/docker-hub"]}
      - {host: registry.corp.example, credentialsFrom: {secretKeyRef: {name: logins, key: registry}}}
  kubelet:
    args: [--v=2]
