# Flannel, as the pod network of a Cluster that Slipway builds. List it there: initialManifests: [{configMapName: flannel}]
# It needs kube-proxy, and UDP port 8472 between all machines. It does not enforce NetworkPolicies.
apiVersion: v1
kind: ConfigMap
metadata:
  name: flannel
data:
  flannel.yaml: |
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: flannel, namespace: kube-system}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: flannel}
    rules:
      - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
      # Each agent writes its tunnel's address on its Node.
      - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: flannel}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: flannel}
    subjects: [{kind: ServiceAccount, name: flannel, namespace: kube-system}]
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: flannel, namespace: kube-system}
    data:
      # The network is the Cluster's network.podCIDRs.
      net-conf.json: '{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}'
      10-flannel.conflist: |
        {"cniVersion": "0.3.1", "name": "pods", "plugins": [
          {"type": "flannel", "delegate": {"isDefaultGateway": true, "hairpinMode": true}},
          {"type": "portmap", "capabilities": {"portMappings": true}}]}
    ---
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: flannel, namespace: kube-system}
    spec:
      selector:
        matchLabels: {k8s-app: flannel}
      template:
        metadata:
          labels: {k8s-app: flannel}
        spec:
          serviceAccountName: flannel
          priorityClassName: system-node-critical
          hostNetwork: true
          tolerations: [{operator: Exists}]
          initContainers:
            - name: plugin
              image: ghcr.io/flannel-io/flannel-cni-plugin:v1.8.0-flannel1
              command: [cp, -f, /flannel, /plugins/]
              volumeMounts: [{name: plugins, mountPath: /plugins}]
            # The Node becomes Ready when this file appears.
            - name: network
              image: ghcr.io/flannel-io/flannel:v0.27.4
              command: [cp, -fL, /settings/10-flannel.conflist, /networks/]
              volumeMounts: [{name: settings, mountPath: /settings}, {name: networks, mountPath: /networks}]
          containers:
            - name: flannel
              image: ghcr.io/flannel-io/flannel:v0.27.4
              command: [/opt/bin/flanneld, --kube-subnet-mgr, --ip-masq, --net-config-path=/settings/net-conf.json]
              env:
                - name: NODE_NAME
                  valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
              securityContext:
                capabilities: {add: [NET_ADMIN, NET_RAW]}
              resources:
                requests: {cpu: 50m, memory: 64Mi}
              volumeMounts:
                - {name: settings, mountPath: /settings}
                - {name: subnet, mountPath: /run/flannel}
                - {name: iptables-lock, mountPath: /run/xtables.lock}
          volumes:
            - {name: settings, configMap: {name: flannel}}
            - {name: plugins, hostPath: {path: /opt/cni/bin}}
            - {name: networks, hostPath: {path: /etc/cni/net.d, type: DirectoryOrCreate}}
            - {name: subnet, hostPath: {path: /run/flannel, type: DirectoryOrCreate}}
            - {name: iptables-lock, hostPath: {path: /run/xtables.lock, type: FileOrCreate}}
