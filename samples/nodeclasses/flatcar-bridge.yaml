# A Flatcar worker that never updates itself, with a plain bridge for its pods.
# Slipway downloads the kubelet and the CNI plugins. Run kube-proxy as a DaemonSet, or as here.
apiVersion: slipway.dev/v1alpha1
kind: NodeClass
metadata:
  name: flatcar-bridge
spec:
  aws:
    region: eu-west-1
    image: {id: ami-0abc1234}
    subnets: {tags: {cluster: prod}}
    securityGroups: {tags: {cluster: prod}}
  instanceTypes: [m7i.large]
  os: Flatcar
  automaticUpdates: Disabled
  network:
    bridge: {enabled: true, mtu: 1460}
  kubelet:
    config: {clusterDNS: [10.96.0.10], clusterDomain: cluster.local}
  units:
    - {name: docker.socket, state: Masked}
    - {name: docker.service, state: Masked}
    # Enabled units start in this order, each after the one before has finished starting.
    - name: fetch-kube-proxy.service
      state: Enabled
      content: |
        [Service]
        Type=oneshot
        RemainAfterExit=yes
        # With After=slipway-bootstrap.service, /run/slipway/identity.env gives NODE_NAME, NODE_ZONE and INSTANCE_TYPE.
        # KUBERNETES_VERSION, KUBERNETES_MIRROR and ARCH are here:
        EnvironmentFile=/etc/slipway/node.env
        ExecStart=/bin/bash /opt/bin/fetch kube-proxy
    - name: kube-proxy.service
      state: Enabled
      content: |
        [Unit]
        Requires=fetch-kube-proxy.service
        After=fetch-kube-proxy.service
        [Service]
        ExecStart=/opt/bin/kube-proxy --kubeconfig=/etc/kubernetes/kube-proxy.conf
        Restart=always
        RestartSec=5
        [Install]
        WantedBy=multi-user.target
  files:
    - path: /opt/bin/fetch
      mode: "0755"
      content: |
        #!/bin/bash -e
        [[ ! -x /opt/bin/$1 ]] || exit 0
        url=$KUBERNETES_MIRROR/v$KUBERNETES_VERSION/bin/linux/$ARCH/$1
        curl -fsSL --retry 5 -o "/opt/bin/$1" "$url"
        echo "$(curl -fsSL --retry 5 "$url.sha256") /opt/bin/$1" | sha256sum -c
        chmod 755 "/opt/bin/$1"
    - path: /etc/kubernetes/kube-proxy.conf
      contentFrom: {secretKeyRef: {name: kube-proxy, key: kubeconfig}}
  staticPods:
    - name: node-exporter
      content: |
        apiVersion: v1
        kind: Pod
        metadata: {name: node-exporter, namespace: kube-system}
        spec:
          hostNetwork: true
          containers: [{name: exporter, image: "quay.io/prometheus/node-exporter:v1.9.1"}]
