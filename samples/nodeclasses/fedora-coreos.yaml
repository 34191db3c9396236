# An arm64 worker with containerd 2, an SSH key, and a service user that owns a directory.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: fedora-coreos
spec:
  aws:
    region: eu-west-1
    image: {id: ami-0abc1234}
    subnets: {tags: {cluster: prod}}
    securityGroups: {tags: {cluster: prod}}
  instanceTypes: [m7g.large]
  os: FedoraCoreOS
  automaticUpdates: Disabled
  users:
    - name: core
      sshAuthorizedKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIReplaceThisWithYourOwnPublicKey0000000000000 you]
    - {name: agent, uid: 232, system: true}
  sysctls: {fs.inotify.max_user_watches: "16184"}
  containerd:
    configVersion: 3
    sandboxImage: registry.k8s.io/pause:3.10
    registries: [{host: docker.io, mirrors: ["https://mirror.example"]}]
  kubelet:
    config: {containerLogMaxSize: 50Mi, containerLogMaxFiles: 3}
  files:
    - {path: /etc/agent/agent.conf, owner: "232:232", mode: "0640", content: "level = info\n"}
    - {path: /etc/tmpfiles.d/agent.conf, content: "d /var/lib/agent 0700 232 232 -\n"}
  units:
    - name: containerd.service
      dropIns: [{name: 50-limits.conf, content: "[Service]\nLimitNOFILE=1048576\n"}]
  scripts:
    beforeSetup: timeout 120 sh -c 'until getent hosts dl.k8s.io; do sleep 1; done'
