# shellcheck shell=bash
# ask_for_node SERVER CURL_OPTION...: as the kubelet, which may read and label its own Node.
ask_for_node() {
  curl -gfsS --noproxy '*' --max-time 10 -o /dev/null --cacert "$ROOT/etc/kubernetes/pki/ca.crt" \
    --cert "$ROOT/var/lib/kubelet/pki/kubelet-client-current.pem" "${@:2}" "$1/api/v1/nodes/$NODE_NAME"
}

# label_node SERVER LABEL JSON_VALUE
label_node() {
  ask_for_node "$1" -X PATCH -H 'Content-Type: application/merge-patch+json' -d "{\"metadata\":{\"labels\":{\"$2\":$3}}}"
}

# after_join SERVER LABEL. A control plane's SERVER is empty: its kubeconfig names it.
after_join() {
  local tries error code
  [[ $1 ]] || set -- "$(sed -En 's/.*"server" *: *"([^"]*)".*/\1/p' "$ROOT/etc/kubernetes/kubelet.conf")" "$2"
  load "$RUN/identity.env"
  for ((tries = 0; ; tries++)); do
    error=$(ask_for_node "$1" 2>&1) && break
    ((tries < 90)) || unit_failed kubelet.service "Node $NODE_NAME has not registered: $error"
    sleep 1
  done
  attempt run_script after-join
  code=$STATUS
  if ((code)); then
    label_node "$1" "$2" "\"exit-$code\"" || true
    return "$code"
  fi
  # Should the kubelet ever register again, it does so without the label.
  rm -f "$STATE/after-join.env"
  retry label_node "$1" "$2" null
}
