# shellcheck shell=bash
# Servers that exist already: containers with OpenSSH that are no instances of the cloud. host-N has the address 10.77.0.(50+N).
# The extra "hosts" is the first four. Tests make their own. The laptops' jump host is one more, named jump.

LAB_HOSTS=(host-{1..4})
SERVERS=$LAB/hosts
# No containerd, no cloud-init and nothing of Kubernetes.
SERVER_PACKAGES=systemd,systemd-sysv,libpam-systemd,dbus,udev,openssh-server,sudo,iptables,nftables,iproute2,curl,ca-certificates
SERVER_PACKAGES+=,procps,kmod,e2fsprogs,busybox-static

server_address() { if [[ $1 == jump ]]; then echo 10.77.0.40; else echo "10.77.0.$((50 + ${1#host-}))"; fi; }

server_program() { (exec_debian "$LAB/images/server" "$LAB/images/server/root/usr/bin/$1" "${@:2}"); }

# make_ssh_key FILE TYPE
make_ssh_key() { [[ -s $1 ]] || server_program ssh-keygen -q -t "$2" -N '' -C '' -f "$1"; }

# A power cut loses nothing that the host has cached, so the file system needs no journal.
fill_server_disk() {
  mkdir -m 700 "$1"
  (exec_debian "$GUEST_ROOT" "$GUEST_ROOT/root/usr/sbin/mke2fs" -q -t ext4 -O ^has_journal -d "$GUEST_ROOT/root" "$1/root.img" 8G) >/dev/null
}

need_server_image() (
  flock 4
  [[ ! -e $SERVERS/id_ed25519 ]] || return 0
  need_apt_mirror bookworm
  cache_root debian-server bookworm "$SERVER_PACKAGES"
  disk=server-disk-$(digest <<<"$GUEST_ROOT $(declare -f fill_server_disk)")
  cached "$disk" fill_server_disk
  ln -sfn "$GUEST_ROOT" "$LAB/images/server"
  ln -sfn "$CACHE/$disk" "$LAB/images/server-disk"
  mkdir -p "$SERVERS"
  make_ssh_key "$SERVERS/id_ed25519" ed25519
) 4>"$LAB/server-image.lock"

on_server() { "$HOST_DIR/instance" exec "$SERVERS/$1" "${@:2}"; }

power_on_server() {
  is_running "$LAB/$1" || start_inside "$1" "$HOST_DIR/instance" run "$SERVERS/$1" 6>&-
  await_daemon "$1" on_server "$1" systemctl is-active multi-user.target
}

remove_server() {
  "$HOST_DIR/instance" destroy "$SERVERS/$1"
  stop_daemon "$1"
}

# The host keys outlive the server, so that its Host stays right after a reset.
reset_server() {
  local dir=$SERVERS/$1 type
  need_server_image
  remove_server "$1"
  mkdir -p "$dir" "$dir.keys"
  for type in ed25519 ecdsa rsa; do make_ssh_key "$dir.keys/ssh_host_${type}_key" "$type"; done
  apt_source bookworm >"$dir/sources.list"
  cp -r "$dir.keys" "$dir/host-keys"
  cp "$SERVERS/id_ed25519.pub" "$dir/authorized_keys"
  printf '%s\n' "INSTANCE_ID=$1" "ADDRESS=$(server_address "$1")" "HOSTNAME=$1" IMAGE=server DATA_DISKS=vdb:1 >"$dir/instance.env"
  power_on_server "$1"
}

server_key() { cut -d ' ' -f 1,2 "$SERVERS/$1.keys/ssh_host_ed25519_key.pub"; }

ssh_to_server() {
  echo "$(server_address "$1") $(server_key "$1")" >"$SERVERS/$1/known_hosts"
  cd "$SERVERS/$1" || exit
  # shellcheck disable=SC2016 # The inner shell expands this.
  exec nsenter --net="/run/netns/$LAB_NAME" bash -c "$(declare -f exec_debian)"'; exec_debian "$@"' ssh \
    "$LAB/images/server" "$LAB/images/server/root/usr/bin/ssh" -F none -i ../id_ed25519 -o IdentitiesOnly=yes -o IdentityAgent=none \
    -o UserKnownHostsFile=known_hosts -o StrictHostKeyChecking=yes "admin@$(server_address "$1")" "${@:2}"
}

# exec_on_server NAME COMMAND...: NAME is a server, a Host or a Machine. Returns only if that leads to no server.
exec_on_server() {
  local dir addresses
  [[ -d $SERVERS ]] || return 0
  [[ ! -f $SERVERS/$1/instance.env ]] || exec "$HOST_DIR/instance" exec "$SERVERS/$1" "${@:2}"
  if is_bare; then return; fi
  need_kubectl
  addresses=$(kube get machines.slipway.dev,hosts.slipway.dev --output json | jq -r --arg name "$1" \
    '.items[] | select(.metadata.name == $name) | .spec.address // .status.addresses[]?.address')
  for dir in "$SERVERS"/*/instance.env; do
    dir=${dir%/*}
    if grep -qxF "$(server_address "${dir##*/}")" <<<"$addresses"; then exec "$HOST_DIR/instance" exec "$dir" "${@:2}"; fi
  done
}

host_manifest() {
  cat <<END
---
apiVersion: slipway.dev/v1alpha1
kind: Host
metadata: {name: $1, labels: {site: lab}}
spec:
  address: $(server_address "$1")
  ssh: {user: admin, hostKey: "$(server_key "$1")"}
END
}

add_hosts() {
  local name
  need_kubectl
  step "Starting the servers ${LAB_HOSTS[*]}"
  for name in "${LAB_HOSTS[@]}"; do
    if [[ -f $SERVERS/$name/instance.env ]]; then power_on_server "$name"; else reset_server "$name"; fi
  done
  secret_manifest lab-ssh --type kubernetes.io/ssh-auth --from-file="ssh-privatekey=$SERVERS/id_ed25519" >"$SERVERS/secret.yaml"
  for name in "${LAB_HOSTS[@]}"; do host_manifest "$name"; done >"$SERVERS/hosts.yaml"
  if is_bare; then
    cat "$SERVERS"/{secret,hosts}.yaml | write_manifests hosts "$HOST_DIR/hosts-class.yaml"
    return
  fi
  kube apply --server-side --filename "$SERVERS/secret.yaml" >/dev/null
  kube apply --filename "$HOST_DIR/hosts-class.yaml" --filename "$SERVERS/hosts.yaml" >/dev/null
  await_ready "$HOST_DIR/hosts-class.yaml" "$SERVERS/hosts.yaml"
}

remove_hosts() {
  local name
  need_kubectl
  if is_bare; then
    rm -rf "$MANIFESTS/hosts"
  else
    kube delete --ignore-not-found --timeout 2m "${LAB_HOSTS[@]/#/hosts.slipway.dev/}" nodeclasses.slipway.dev/lab-hosts >/dev/null ||
      die "the Hosts have not gone. Delete their Machines, and then run this again."
    kube delete secret lab-ssh --ignore-not-found >/dev/null
  fi
  for name in "${LAB_HOSTS[@]}"; do remove_server "$name"; done
}

host_command() {
  local usage="usage: ./dev host reset|remove|reboot|power-off|power-on|cut-off|reconnect|ssh NAME, with a name from host-1 to host-49"
  [[ ${2:-} =~ ^host-([1-9]|[1-4][0-9])$ && ($# == 2 || $1 == ssh) ]] || die "$usage"
  load_lab
  [[ $LAB_MODE == real ]] || die "hosts need real instances. $(<"$LAB/mode")"
  local dir=$SERVERS/$2 boot
  [[ $1 == reset || $1 == remove || -f $dir/instance.env ]] || die "there is no server $2. ./dev add hosts starts the first four."
  case $1 in
    reset | remove) "$1_server" "$2" ;;
    reboot)
      boot=$(<"$dir/container.started")
      "$HOST_DIR/instance" reboot "$dir"
      await_daemon "$2" grep -qvxF "$boot" "$dir/container.started"
      power_on_server "$2"
      ;;
    power-off)
      "$HOST_DIR/instance" stop "$dir" 0
      stop_daemon "$2"
      ;;
    power-on) power_on_server "$2" ;;
    cut-off) "$HOST_DIR/instance" partition "$dir" on ;;
    reconnect) "$HOST_DIR/instance" partition "$dir" off ;;
    ssh) ssh_to_server "${@:2}" ;;
    *) die "$usage" ;;
  esac
}
