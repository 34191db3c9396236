# shellcheck shell=bash
# Laptops: each is a network namespace behind a router of its own, which translates addresses and lets nothing in.
# Laptop N is 192.168.N.2, and its router is 10.77.0.(200+N). The extra "laptop" is the first. Tests make their own.

LAPTOPS=$LAB/laptops
MANIFESTS=$LAB/manifests

has_laptop() { [[ -f $LAPTOPS/$1/env ]]; }

# join_bridge NAMESPACE BRIDGE DEVICE ADDRESS/BITS: the hardware address follows the IP address, as an instance's does.
join_bridge() {
  local port mac address=${4%/*}
  ip -n "$1" link show "$3" &>/dev/null && return
  port=v$(digest <<<"$1 $3")
  # shellcheck disable=SC2086 # The octets are four arguments.
  printf -v mac '02:00:%02x:%02x:%02x:%02x' ${address//./ }
  # The kernel frees a namespace's links only some time after the namespace.
  ip -n "$LAB_NAME" link delete "$port" 2>/dev/null || true
  ip -n "$LAB_NAME" link add "$port" up master "$2" type veth peer name "$3" address "$mac" netns "$1"
  ip -n "$1" address add "$4" dev "$3"
  ip -n "$1" link set "$3" up
}

# The lab's network forwards nothing to Incus's, so the routers and the jump host get an address in both.
join_incus_network() (
  flock 4
  local router
  ip -n "$LAB_NAME" link show incusbr0 &>/dev/null || return 0
  for router in "/run/netns/$LAB_NAME-router-"*; do
    join_bridge "${router##*/}" incusbr0 incus0 "10.78.0.$((20 + ${router##*-}))/24"
  done
  if is_running "$LAB/jump"; then join_bridge "$LAB_NAME-jump" incusbr0 incus0 10.78.0.20/24; fi
) 4>"$LAB/routers.lock"

start_router() (
  flock 4
  local router=$LAB_NAME-router-$1 laptop=$LAB_NAME-laptop-$1
  ip netns add "$router"
  ip netns add "$laptop"
  join_bridge "$router" lab0 wan0 "10.77.0.$((200 + $1))/16"
  ip -n "$router" -batch - <<END
link add lan0 up type veth peer name eth0 netns $laptop
address add 192.168.$1.1/24 dev lan0
END
  ip -n "$laptop" -batch - <<END
link set lo up
address add 192.168.$1.2/24 dev eth0
link set eth0 up
route add default via 192.168.$1.1
END
  nsenter --net="/run/netns/$router" sh -c 'echo 1 >/proc/sys/net/ipv4/ip_forward'
) 4>"$LAB/routers.lock"

# router_rules direct|jump: the gateway has the clouds' APIs and buckets. Incus's API belongs to the private network.
router_rules() {
  printf '%s\n' '*nat' '-A POSTROUTING ! -o lan0 -j MASQUERADE' COMMIT '*filter' ':INPUT DROP' ':FORWARD DROP' \
    '-A FORWARD -o lan0 -m conntrack --ctstate ESTABLISHED,RELATED -j ACCEPT'
  if [[ $1 == direct ]]; then
    echo '-A FORWARD -i lan0 -j ACCEPT'
  else
    echo "-A FORWARD -i lan0 -d $GATEWAY -p tcp ! --dport ${INCUS_ADDRESS#*:} -j ACCEPT"
    echo "-A FORWARD -i lan0 -d $(server_address jump) -p tcp --dport 22 -j ACCEPT"
  fi
  echo COMMIT
}

# give_to_user PATH: lab/host/laptop runs commands as the checkout's owner.
give_to_user() { chown -R --no-dereference --reference="$ROOT" "$1"; }

# The laptop sees its directory as /run/laptop.
furnish_laptop() {
  local dir=$LAPTOPS/$1 java setting
  java=$(readlink -f "$(command -v java)")
  java=${java%/bin/java}
  mkdir -p "$dir"/{home,tmp,bin,credentials,cache,slipway}
  install "$HOST_DIR/laptop-slipway" "$dir/bin/slipway"
  ln -sfn "../cache/kubectl-$KUBERNETES_VERSION/bin/kubectl" "$dir/bin/kubectl"
  find_credentials
  cp "$PKI"/{gce.json,azure.crt,azure-token} "$dir/credentials"
  is_bare || cp "$PKI/admin.conf" "$dir/credentials/lab.kubeconfig"
  for setting in "${OPERATOR_CREDENTIALS[@]}" AWS_SECRET_ACCESS_KEY=only-on-the-laptop "LAB_CLOUD_ADDRESS=$LAB_CLOUD_ADDRESS" \
    "SLIPWAY_IMAGE=$OPERATOR_IMAGE" "JAVA_HOME=${java/#"$CACHE"//run/laptop/cache}"; do
    echo "${setting/"$PKI"//run/laptop/credentials}"
  done >"$dir/env"
}

need_jump_host() (
  flock 4
  if [[ -f $SERVERS/jump/instance.env ]]; then power_on_server jump; else reset_server jump; fi 4>&-
) 4>"$LAB/jump.lock"

configure_ssh() {
  local ssh=$LAPTOPS/$1/home/.ssh
  [[ ! -f $ssh/config ]] || return 0
  install -d -m 700 "$ssh"
  make_ssh_key "$ssh/id_ed25519" ed25519
  on_server jump tee -a /home/admin/.ssh/authorized_keys <"$ssh/id_ed25519.pub" >/dev/null
  echo "$(server_address jump) $(server_key jump)" >"$ssh/known_hosts"
  printf 'Host jump\n  HostName %s\n  User admin\n' "$(server_address jump)" >"$ssh/config"
}

# start_laptop N direct|jump: a laptop that exists keeps its files, and only changes its route.
start_laptop() {
  need_java
  need_kubectl
  if ! has_laptop "$1"; then
    remove_laptop "$1"
    [[ -f $REPOSITORY/manifests/dev ]] || publish_image
    start_router "$1"
    (flock 4 && furnish_laptop "$1") 4>"$LAB/credentials.lock"
  fi
  if [[ $2 == jump ]]; then
    have ssh || { can_use_apt && apt_install openssh-client; } || die "install the OpenSSH client first"
    need_jump_host
    configure_ssh "$1"
  fi
  give_to_user "$LAPTOPS/$1"
  router_rules "$2" | nsenter --net="/run/netns/$LAB_NAME-router-$1" chroot "$LAB/images/debian/root" /usr/sbin/iptables-restore
  join_incus_network
}

remove_laptop() (
  flock 4
  local namespace
  for namespace in "$LAB_NAME"-{router,laptop}-"$1"; do
    [[ ! -e /run/netns/$namespace ]] || remove_network_namespace "$namespace"
  done
  rm -rf --one-file-system "${LAPTOPS:?}/$1"
) 4>"$LAB/routers.lock"

# As its owner would, this tags the target group of samples/self-managed/ for that cluster's installation.
add_laptop() {
  has_laptop 1 || start_laptop 1 direct
  http_ok --data demo "$LAB_CLOUD_URL/lab/tag/10.77.0.18" || die "the lab's cloud is an older build. First run ./dev down."
}

add_jump_host() {
  add_laptop
  start_laptop 1 jump
}

# exec_on_laptop N COMMAND...: the command keeps this process's ID, so a signal reaches it and nothing else.
exec_on_laptop() {
  has_laptop "$1" || die "there is no laptop $1. ./dev laptop $1 direct makes it."
  exec nsenter --net="/run/netns/$LAB_NAME-laptop-$1" unshare --mount "$HOST_DIR/laptop" "$LAPTOPS/$1" "${@:2}"
}

laptop_command() {
  local usage="usage: ./dev laptop N direct|jump|remove|slipway ARGUMENT...|exec COMMAND..., with N from 1 to 20"
  [[ ${1:-} =~ ^(1?[1-9]|[12]0)$ ]] || die "$usage"
  load_lab
  [[ $LAB_MODE == real ]] || die "a laptop needs real instances. $(<"$LAB/mode")"
  case ${2:-}:$# in
    direct:2 | jump:2) start_laptop "$@" ;;
    remove:2) remove_laptop "$1" ;;
    slipway:*) exec_on_laptop "$@" ;;
    exec:2) die "$usage" ;;
    exec:*) exec_on_laptop "$1" "${@:3}" ;;
    *) die "$usage" ;;
  esac
}

# secret_manifest NAME FLAG...: those of `kubectl create secret generic`.
secret_manifest() { kubectl create secret generic "$@" --kubeconfig /dev/null --dry-run=client --output yaml; }

# write_manifests PROVIDER CLASS_FILE: a directory for `slipway create`, with standard input as its other objects.
write_manifests() {
  local dir=$MANIFESTS/$1
  mkdir -p "$dir"
  cat >"$dir/$1.yaml"
  with_registry "$2" >"$dir/nodeclass.yaml"
  cp "$HOST_DIR/$1-cluster.yaml" "$dir/cluster.yaml"
  give_to_user "$MANIFESTS"
}

# create_hint DIR NAME: prints the command that makes a cluster from DIR.
create_hint() {
  local jump=
  [[ ! -f $LAPTOPS/1/home/.ssh/config ]] || jump=" --jump-host jump"
  say "  ./dev slipway create -f $1 --kubeconfig-out $2.kubeconfig$jump"
}

# names_lab_cluster ARGUMENT...: whether a flag names a kubeconfig with a server that only the lab's network can reach.
names_lab_cluster() {
  local argument flag=
  for argument; do
    if [[ $argument == --*=* ]]; then flag=${argument%%=*} argument=${argument#*=}; fi
    [[ $flag =~ ^--(to-)?kubeconfig$ && -f $argument ]] &&
      grep -qsE 'server"?: *["'\'']?https://10\.7[78]\.' -- "$argument" && return
    flag=$argument
  done
  return 1
}
