# shellcheck shell=bash
# systemd calls a kubelet started even if it ends at once, or can reach nobody. This finds out, so that the console can say.
[[ ! -e $STATE/joined ]] || return 0

restarts() {
  systemctl show --value -p NRestarts kubelet.service
}

# last_errors PATTERN
last_errors() {
  journalctl -u kubelet.service -n 200 -o cat | grep -E "$1" | sed -E 's/^[EF][0-9]{4} [^]]*] //' | uniq | tail -n 2 || true
}

before=$(restarts)
unreachable=0
for ((tries = 1; tries <= 600; tries++)); do
  sleep 1
  now=$(restarts)
  if ((now > before + 1)); then
    last_errors '^(F[0-9]|E[0-9].*("command failed"|"Failed to (start|run))|Error|panic)' | grep . ||
      journalctl -u kubelet.service -n 8 -o cat
    fail "the kubelet keeps exiting: check spec.kubelet"
  fi
  if [[ -e $ROOT/var/lib/kubelet/pki/kubelet-client-current.pem ]]; then
    # Some settings end the kubelet only after it has its certificate.
    if ((tries > 2)) && systemctl -q is-active kubelet.service; then
      : >"$STATE/joined"
      return 0
    fi
  elif ((tries % 5 == 0)); then
    server=$(sed -En 's/.*"server" *: *"([^"]*)".*/\1/p' "$ROOT/etc/kubernetes/bootstrap-kubelet.conf")
    if error=$(curl -gsS --noproxy '*' -m 5 -o /dev/null --cacert "$ROOT/etc/kubernetes/pki/ca.crt" "$server/livez" 2>&1); then
      unreachable=0
      ((tries != 20)) || last_errors '^E.*certificate_manager'
    elif ((++unreachable == 3)); then
      fail "cannot reach the API server at $server: ${error%%$'\n'*}"
    fi
  fi
done
fail "the kubelet has been given no certificate"
