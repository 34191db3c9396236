# shellcheck shell=bash
# A real control plane, set up as kubeadm does it.

SERVICE_CIDR=10.96.0.0/12
# A /24 each for 8,192 nodes.
POD_CIDR=10.128.0.0/11

kube() { kubectl --kubeconfig "$LAB/kubeconfig" --cache-dir "$LAB/kubectl-cache" "$@"; }

start_etcd() {
  start_inside etcd etcd --name lab --data-dir "$LAB/etcd" --quota-backend-bytes 8589934592 \
    --listen-client-urls "https://$LAB_ETCD_ADDRESS" --advertise-client-urls "https://$LAB_ETCD_ADDRESS" \
    --listen-peer-urls "https://$LAB_ETCD_PEER_ADDRESS" --initial-advertise-peer-urls "https://$LAB_ETCD_PEER_ADDRESS" \
    --initial-cluster "lab=https://$LAB_ETCD_PEER_ADDRESS" \
    --client-cert-auth --trusted-ca-file "$PKI/etcd-ca.crt" --cert-file "$PKI/etcd.crt" --key-file "$PKI/etcd.key" \
    --peer-client-cert-auth --peer-trusted-ca-file "$PKI/etcd-ca.crt" \
    --peer-cert-file "$PKI/etcd.crt" --peer-key-file "$PKI/etcd.key"
  await_daemon etcd grep -q 'ready to serve client requests' "$LAB/etcd.log"
}

start_apiserver() {
  # An Endpoints object may not hold a loopback address.
  local endpoints=lease
  [[ $LAB_MODE == simulated ]] && endpoints=none
  start_inside apiserver kube-apiserver \
    --bind-address "${LAB_API_ADDRESS%:*}" --advertise-address "${LAB_API_ADDRESS%:*}" \
    --secure-port "${LAB_API_ADDRESS#*:}" --endpoint-reconciler-type "$endpoints" \
    --tls-cert-file "$PKI/apiserver.crt" --tls-private-key-file "$PKI/apiserver.key" --client-ca-file "$PKI/ca.crt" \
    --etcd-servers "https://$LAB_ETCD_ADDRESS" --etcd-cafile "$PKI/etcd-ca.crt" \
    --etcd-certfile "$PKI/apiserver-etcd-client.crt" --etcd-keyfile "$PKI/apiserver-etcd-client.key" \
    --enable-bootstrap-token-auth --authorization-mode Node,RBAC --enable-admission-plugins NodeRestriction \
    --allow-privileged --service-cluster-ip-range "$SERVICE_CIDR" \
    --service-account-issuer https://kubernetes.default.svc.cluster.local \
    --service-account-key-file "$PKI/sa.pub" --service-account-signing-key-file "$PKI/sa.key" \
    --kubelet-certificate-authority "$PKI/ca.crt" --kubelet-preferred-address-types InternalIP,ExternalIP,Hostname \
    --kubelet-client-certificate "$PKI/apiserver-kubelet-client.crt" \
    --kubelet-client-key "$PKI/apiserver-kubelet-client.key" \
    --audit-policy-file "$HOST_DIR/audit-policy.yaml" --audit-log-path "$LAB/audit.log" --audit-log-maxsize 4096 \
    --shutdown-watch-termination-grace-period 1s
  await_daemon apiserver http_ok --cacert "$PKI/ca.crt" "$LAB_API_URL/readyz"
}

start_controllers() {
  start_inside controller-manager kube-controller-manager --kubeconfig "$PKI/controller-manager.conf" \
    --secure-port 0 --leader-elect=false --controllers '*,bootstrapsigner,tokencleaner' \
    --use-service-account-credentials --service-account-private-key-file "$PKI/sa.key" --root-ca-file "$PKI/ca.crt" \
    --cluster-signing-cert-file "$PKI/ca.crt" --cluster-signing-key-file "$PKI/ca.key" \
    --allocate-node-cidrs --cluster-cidr "$POD_CIDR" --service-cluster-ip-range "$SERVICE_CIDR" \
    --kube-api-qps 500 --kube-api-burst 1000 --node-monitor-grace-period "$((5 * ${LAB_LEASE_PERIOD:-10}))s" \
    --flex-volume-plugin-dir "$LAB/flex-volumes"
  start_inside scheduler kube-scheduler --kubeconfig "$PKI/scheduler.conf" --secure-port 0 --leader-elect=false \
    --kube-api-qps 500 --kube-api-burst 1000
}

cluster_info() {
  cat <<END
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-info, namespace: kube-public}
data:
  kubeconfig: |
    apiVersion: v1
    kind: Config
    clusters:
    - name: ""
      cluster:
        certificate-authority-data: $(base64 -w0 "$PKI/ca.crt")
        server: https://$LAB_API_ADDRESS
END
}

start_control_plane() {
  make_pki
  start_etcd
  start_apiserver
  start_controllers
  await_daemon apiserver kube get namespace default kube-public kube-system
  cluster_info | kube create -f - -f "$HOST_DIR/kubeadm.yaml" >/dev/null
  # Until this exists, the API server refuses pods.
  await_daemon controller-manager kube get serviceaccount default
}

start_control_plane_alone() {
  lock_lab
  is_running "$LAB/apiserver" && die "the API server is running already. To start afresh, first run ./dev down."
  need_basics
  need_kubectl
  need_kubernetes_servers
  need_etcd
  remove_lab
  mkdir -m 700 "$LAB"
  write_settings simulated
  load_lab
  start_control_plane
  step "The control plane is up, with no cloud and no operator. Its kubeconfig is $LAB/kubeconfig"
}

apiserver_command() {
  case $* in
    start) start_control_plane_alone ;;
    restart)
      load_lab
      need_kubernetes_servers
      stop_daemon apiserver
      start_apiserver
      ;;
    *) die "usage: ./dev apiserver start | restart" ;;
  esac
}
