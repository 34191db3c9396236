# shellcheck shell=bash
# What few tests need, and so a lab gets only on request. Each extra has a function add_NAME, which is safe to repeat.

EXTRAS=(laptop jump-host hosts incus kubeadm debian-13 qemu containerd-2 newer-etcd)

check_extras() {
  local extra
  for extra; do
    [[ $extra != *' '* && " ${EXTRAS[*]} " == *" $extra "* ]] || die "there is no extra '$extra'. There are: ${EXTRAS[*]}"
  done
}

add_extras() {
  local extra
  for extra; do
    [[ $LAB_MODE == real ]] || die "$extra needs real instances. $(<"$LAB/mode")"
    if is_bare && [[ $extra == kubeadm ]]; then die "kubeadm needs the lab's API server, which a bare lab lacks."; fi
    (
      flock 6
      "add_${extra//-/_}" 6>&-
    ) 6>"$LAB/$extra.lock"
  done
}

add_command() {
  (($# >= 1)) || die "usage: ./dev add EXTRA..., each one of: ${EXTRAS[*]}"
  check_extras "$@"
  load_lab
  add_extras "$@"
}

remove_command() {
  [[ $* == hosts || $* == kubeadm ]] || die "usage: ./dev remove hosts|kubeadm"
  load_lab
  "remove_$1"
}
