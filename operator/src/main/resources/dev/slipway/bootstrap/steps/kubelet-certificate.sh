# shellcheck shell=bash
# The kubelet renews its certificate by moving this link, so the first one is put there only once.
store=$ROOT/var/lib/kubelet/pki
[[ ! -e $store/kubelet-client-current.pem ]] || return 0
mkdir -p "$store"
(umask 077 && sed '$a'\\ -s "$ROOT"/etc/kubernetes/pki/kubelet-client.{crt,key} >"$store/kubelet-client-first.pem")
sync "$store/kubelet-client-first.pem"
ln -sfn "$store/kubelet-client-first.pem" "$store/kubelet-client-current.pem"
