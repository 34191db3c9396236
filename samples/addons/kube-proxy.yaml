# kube-proxy for a Cluster that Slipway builds. List it there: initialManifests: [{configMapName: kube-proxy}]
# Slipway applies this once, so upgrading kube-proxy is up to you.
apiVersion: v1
kind: ConfigMap
metadata:
  name: kube-proxy
data:
  kube-proxy.yaml: |
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: kube-proxy, namespace: kube-system}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: kube-proxy}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:node-proxier"}
    subjects: [{kind: ServiceAccount, name: kube-proxy, namespace: kube-system}]
    ---
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: kube-proxy, namespace: kube-system}
    spec:
      selector:
        matchLabels: {k8s-app: kube-proxy}
      template:
        metadata:
          labels: {k8s-app: kube-proxy}
        spec:
          serviceAccountName: kube-proxy
          priorityClassName: system-node-critical
          hostNetwork: true
          tolerations: [{operator: Exists}]
          containers:
            - name: kube-proxy
              image: registry.k8s.io/kube-proxy:v1.34.3  # no newer than the Cluster's kubernetesVersion
              command: [/usr/local/bin/kube-proxy]
              args:
                - --cluster-cidr=10.244.0.0/16  # the Cluster's network.podCIDRs
                - --hostname-override=$(NODE_NAME)
                - --proxy-mode=iptables
                # With these it sets no sysctl, and so needs no privileged container. A NodeClass has sysctls.
                - --conntrack-max-per-core=0
                - --conntrack-tcp-timeout-close-wait=0
                - --conntrack-tcp-timeout-established=0
                - --iptables-localhost-nodeports=false
              env:
                # The Service "kubernetes" works only once kube-proxy does.
                - name: KUBERNETES_SERVICE_HOST
                  value: "10.77.0.11"  # EDIT ENDPOINT: the host of the Cluster's endpoint
                - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
                - name: NODE_NAME
                  valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
              securityContext:
                capabilities: {add: [NET_ADMIN, NET_RAW]}
              resources:
                requests: {cpu: 50m, memory: 64Mi}
              readinessProbe:
                httpGet: {path: /livez, port: 10256}
                periodSeconds: 5
              volumeMounts: [{name: iptables-lock, mountPath: /run/xtables.lock}]
          volumes:
            - name: iptables-lock
              hostPath: {path: /run/xtables.lock, type: FileOrCreate}
