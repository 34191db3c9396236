# shellcheck shell=bash
restarts() {
  systemctl show --value -p NRestarts "$1.service"
}

# still_runs NAME RESTARTS_BEFORE. A flag that is wrong ends the program at once, and the reason is its last line.
still_runs() {
  (($(restarts "$1") < $2 + 3)) && return
  journalctl -u "$1.service" -n 400 -o cat | grep -E '^(F[0-9]|E[0-9].*"command failed"|Error|panic)' | tail -n 1 || true
  fail "$1 keeps exiting: check its args in the Cluster's spec.controlPlane"
}

# A learner serves no reads, and an API server that starts on one gives up. After a reboot the units run already.
if [[ ! -e $STATE/kube-apiserver.service.sha256 ]]; then
  until "$ROOT/etc/etcd/etcdctl" --command-timeout 1s endpoint health &>/dev/null; do sleep 0.3; done
fi
start_unit kube-apiserver.service
before=$(restarts kube-apiserver)
# Not /readyz: the other two need only a server that answers, and the operator is the judge of the rest.
until curl -sS --noproxy '*' -m 5 -o /dev/null --cacert "$ROOT/etc/kubernetes/pki/ca.crt" https://127.0.0.1:6443/livez 2>/dev/null; do
  still_runs kube-apiserver "$before"
  sleep 0.5
done
start_unit kube-controller-manager.service
start_unit kube-scheduler.service
