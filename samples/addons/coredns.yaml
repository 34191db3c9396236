# CoreDNS for a Cluster that Slipway builds. List it there: initialManifests: [{configMapName: coredns}]
# It runs on workers, and needs a network plugin, and kube-proxy or something in its place.
# It assumes the Cluster's default domain and Service range.
apiVersion: v1
kind: ConfigMap
metadata:
  name: coredns
data:
  coredns.yaml: |
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: coredns, namespace: kube-system}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: coredns}
    rules:
      - {apiGroups: [""], resources: [namespaces, services], verbs: [list, watch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: coredns}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: coredns}
    subjects: [{kind: ServiceAccount, name: coredns, namespace: kube-system}]
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: coredns, namespace: kube-system}
    data:
      Corefile: |
        . {
          # This is the Cluster's network.dnsDomain.
          kubernetes cluster.local in-addr.arpa ip6.arpa {
            fallthrough in-addr.arpa ip6.arpa
          }
          forward . /etc/resolv.conf
          cache 30
          loadbalance
          loop
          errors
          reload
          prometheus :9153
          ready :8181
          health :8080 {
            lameduck 5s
          }
        }
    ---
    apiVersion: v1
    kind: Service
    metadata:
      name: kube-dns
      namespace: kube-system
      labels: {k8s-app: kube-dns}
    spec:
      clusterIP: 10.96.0.10  # the tenth address of the Cluster's first service range, which kubelets are given
      selector: {k8s-app: kube-dns}
      ports:
        - {name: dns, port: 53, protocol: UDP}
        - {name: dns-tcp, port: 53, protocol: TCP}
        - {name: metrics, port: 9153, protocol: TCP}
    ---
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: coredns, namespace: kube-system}
    spec:
      maxUnavailable: 1
      unhealthyPodEvictionPolicy: AlwaysAllow
      selector:
        matchLabels: {k8s-app: kube-dns}
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: coredns, namespace: kube-system}
    spec:
      replicas: 2
      selector:
        matchLabels: {k8s-app: kube-dns}
      template:
        metadata:
          labels: {k8s-app: kube-dns}
        spec:
          serviceAccountName: coredns
          priorityClassName: system-cluster-critical
          # Other names go to the node's name servers.
          dnsPolicy: Default
          topologySpreadConstraints:
            - topologyKey: kubernetes.io/hostname
              maxSkew: 1
              whenUnsatisfiable: ScheduleAnyway
              labelSelector:
                matchLabels: {k8s-app: kube-dns}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "53"}]
          containers:
            - name: coredns
              image: registry.k8s.io/coredns/coredns:v1.12.1
              command: [/coredns, -conf, /etc/coredns/Corefile]
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                # The image's program carries this capability, and cannot be started without it.
                capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
              resources:
                requests: {cpu: 50m, memory: 64Mi}
                limits: {memory: 256Mi}
              readinessProbe:
                httpGet: {path: /ready, port: 8181}
                periodSeconds: 5
              livenessProbe:
                httpGet: {path: /health, port: 8080}
                timeoutSeconds: 5
                failureThreshold: 6
              volumeMounts: [{name: corefile, mountPath: /etc/coredns, readOnly: true}]
          volumes:
            - name: corefile
              configMap: {name: coredns}
