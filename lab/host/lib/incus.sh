# shellcheck shell=bash
# A real Incus on the lab's network, with a restricted project for the NodeClass lab-incus. lab/host/incusd confines it.

INCUS=$LAB/incus
INCUS_PACKAGES=incus-base,incus-client,btrfs-progs,dnsmasq-base,nftables,iproute2,lxcfs
INCUS_ADDRESS=$GATEWAY:8443

# The real client, as the server's administrator. The path through /proc is short enough for a socket in any checkout.
incus() (
  # shellcheck disable=SC2016 # The inner shell expands these.
  exec nsenter --net="/run/netns/$LAB_NAME" env INCUS_DIR="/proc/$(<"$LAB/incus.pid")/root/var/lib/incus" \
    INCUS_CONF="$INCUS/client" INCUS_PROJECT="${INCUS_PROJECT:-lab}" \
    bash -c 'source "$0" && exec_debian "$1" "$1/root/usr/bin/incus" "${@:2}"' "$HOST_DIR/lib/debian.sh" "$INCUS/debian" "$@"
)

load_incus() {
  load_lab
  is_running "$LAB/incus" || die "this lab has no Incus. ./dev add incus starts it."
}

incus_command() {
  load_incus
  incus "$@"
}

incus_restart_command() {
  local daemon
  load_incus
  daemon=$(incus query /1.0 | jq .environment.server_pid)
  nsenter --pid="/proc/$(<"$LAB/incus.pid")/ns/pid_for_children" bash -c "kill -KILL $daemon"
  await_daemon incus incus admin waitready --timeout 5
}

# exec_in_incus MACHINE COMMAND...: returns only if Incus has no instance of that Machine.
exec_in_incus() {
  local instance
  is_running "$LAB/incus" || return 0
  instance=$(incus query '/1.0/instances?project=lab&recursion=1' | jq -r --arg name "$1" '
    map(select(.name == $name or .config["user.slipway.machine"] == $name))[0].name // ""')
  [[ $instance ]] || return 0
  incus exec "$instance" -- "${@:2}"
  exit
}

# fill_incus_image DIR ROOT SUITE: a cloud image with a kubelet and the lab's container images, and nothing that helps them in a container.
fill_incus_image() {
  local tree=$1/tree root=$1/tree/rootfs path unit
  mkdir -p "$tree"
  cp -a "$2/root" "$root"
  for path in usr/share/lab etc/containerd etc/systemd/system/containerd.service.d; do
    (cd "$LAB/images/common/root" && cp -a --parents "$path" "$root")
  done
  (cd "$LAB/images/node/root" && cp -a --parents opt/cni "opt/slipway/kubernetes/v$KUBERNETES_VERSION/kubelet" "$root")
  cp -r --no-preserve=mode "$HOST_DIR/incus-image/." "$tree"
  apt_source "$3" >"$root/etc/apt/sources.list"
  echo "architecture: $(uname -m)" >>"$tree/metadata.yaml"
  for unit in systemd-networkd.service systemd-networkd-wait-online.service; do
    quietly chroot "$root" systemctl enable "$unit"
  done
  tar -cf "$1/image.tar" --numeric-owner -C "$tree" metadata.yaml templates rootfs
  rm -rf --one-file-system "$tree"
}

# add_incus_image ALIAS ROOT SUITE
add_incus_image() {
  local entry
  need_apt_mirror "$3"
  incus image info "$1" &>/dev/null && return
  entry=image-incus-$({
    readlink "$2" "$LAB"/images/{common,node} | sed 's|.*/||'
    declare -f fill_incus_image apt_source
    files_digest incus-image
  } | digest)
  cached "$entry" fill_incus_image "$2" "$3"
  quietly incus image import "$CACHE/$entry/image.tar" --alias "$1"
}

start_incus() {
  step "Starting Incus"
  cache_root incus trixie "$INCUS_PACKAGES"
  mkdir -p "$INCUS"
  ln -sfn "$GUEST_ROOT" "$INCUS/debian"
  remove_cgroup "$INCUS/cgroups"
  rm -f "$INCUS/cgroups"
  make_cgroup "$LAB_NAME-incus" "$INCUS/cgroups"
  start_inside incus unshare --mount --pid --uts --ipc --fork --kill-child "$HOST_DIR/incusd" "$INCUS"
  await_daemon incus test -S "/proc/$(<"$LAB/incus.pid")/root/var/lib/incus/unix.socket"
  await_daemon incus incus query /1.0/projects
}

# The bridge neither forwards nor translates. DHCP leaves the addresses below 10.78.0.128 free for virtual IPs.
incus_settings() {
  cat <<END
config: {core.https_address: "$INCUS_ADDRESS", images.auto_update_interval: "0"}
storage_pools:
  - {name: default, driver: btrfs, config: {source: /srv/default}}
  - {name: small, driver: btrfs, config: {source: /srv/small}}
networks:
  - name: incusbr0
    type: bridge
    project: default
    config:
      ipv4.address: 10.78.0.1/24
      ipv4.dhcp.ranges: 10.78.0.128-10.78.0.254
      ipv4.firewall: "false"
      ipv4.nat: "false"
      ipv4.routing: "false"
      ipv6.address: none
      raw.dnsmasq: no-resolv
projects:
  - name: lab
    config: {restricted: "true", restricted.containers.nesting: allow, features.images: "true", features.profiles: "true"}
END
}

# Leaves what the Secret holds in $INCUS/credentials.
configure_incus() {
  local dir=$INCUS/credentials
  incus_settings | INCUS_PROJECT=default incus admin init --preseed
  incus profile edit default <<<'devices: {root: {type: disk, path: /, pool: default}, eth0: {type: nic, name: eth0, network: incusbr0}}'
  certificate incus /CN=slipway incus keyUsage=critical,digitalSignature extendedKeyUsage=clientAuth
  quietly incus config trust add-certificate "$PKI/incus.crt" --name slipway --restricted --projects lab
  mkdir -p "$dir"
  cp "$INCUS/state/server.crt" "$dir"
  cp "$PKI/incus.crt" "$dir/tls.crt"
  cp "$PKI/incus.key" "$dir/tls.key"
  echo "https://$INCUS_ADDRESS" >"$dir/url"
}

add_incus() {
  need_kubectl
  is_running "$LAB/incus" || start_incus
  [[ -s $INCUS/credentials/url ]] || configure_incus
  echo "https://127.0.0.1:$((${LAB_API_URL##*:} + 5))" >"$INCUS/host-url"
  is_running "$LAB/forward-incus" || forward incus "$(<"$INCUS/host-url")" "$INCUS_ADDRESS"
  await_daemon forward-incus http_ok --cacert "$INCUS/credentials/server.crt" "$(<"$INCUS/host-url")"
  add_incus_image lab-node "$LAB/images/debian" bookworm
  if [[ -e $LAB/images/debian-13 ]]; then add_incus_image lab-debian-13 "$LAB/images/debian-13" trixie; fi
  join_incus_network
  secret_manifest lab-incus --from-file="$INCUS/credentials" >"$INCUS/secret.yaml"
  if is_bare; then
    write_manifests incus "$HOST_DIR/incus-nodeclass.yaml" <"$INCUS/secret.yaml"
    return
  fi
  kube apply --server-side --filename "$INCUS/secret.yaml" >/dev/null
  apply_and_await "$HOST_DIR/incus-nodeclass.yaml"
}
