# shellcheck shell=bash
# A module may be built in and a setting may be read-only yet right, so only the outcome is judged.
switch_on() {
  local file=$ROOT/proc/sys/net/$1
  [[ -f $file ]] && { [[ $(<"$file") == 1 ]] || echo 1 >"$file"; }
}

grep -qw overlay "$ROOT/proc/filesystems" || modprobe overlay || true
grep -qw overlay "$ROOT/proc/filesystems" || fail "the kernel has no overlay file system"
switch_on ipv4/ip_forward || fail "cannot turn on net.ipv4.ip_forward"

# Only networks that are built on a bridge need this.
[[ -d $ROOT/proc/sys/net/bridge ]] || modprobe br_netfilter || true
switch_on bridge/bridge-nf-call-iptables || warn "no br_netfilter: traffic between bridged pods will bypass iptables"
switch_on bridge/bridge-nf-call-ip6tables || true
