# shellcheck shell=bash
# ./dev up

# Prints why this host cannot run real instances, or nothing if it can.
obstacle_to_real_instances() {
  local program
  if ! is_root; then
    echo "real ones need root (sudo ./dev up)"
    return
  fi
  for program in mmdebstrap dpkg-deb socat jq ip; do
    if ! have "$program" && ! can_use_apt; then
      echo "real ones need the program $program"
      return
    fi
  done
  mkdir -p "$LAB"/probe/{lower,upper,work,root}
  if ! unshare --mount --net --pid --fork true 2>/dev/null; then
    echo "this host does not allow new namespaces"
  elif ! (cd "$LAB/probe" && unshare --mount mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work lab root) 2>/dev/null; then
    echo "the file system of $ROOT cannot hold an overlay"
  elif ! (make_cgroup "$LAB_NAME-probe" "$LAB/probe/cgroups") 2>/dev/null; then
    echo "this host does not allow new cgroups with the controllers that a kubelet needs"
  fi
  remove_cgroup "$LAB/probe/cgroups"
  rm -rf "$LAB/probe"
}

need_real_instance_programs() {
  if can_use_apt; then apt_install mmdebstrap debian-archive-keyring socat jq iproute2 procps; fi
}

lab_is_running() {
  [[ -f $LAB/complete ]] || return 1
  local daemon
  while read -r daemon; do
    is_running "$LAB/$daemon" || return 1
  done <"$LAB/complete"
}

# start_lab REASON BARE: everything but the operator. With a REASON for it, instances are simulated.
start_lab() {
  local reason=$1 bare=$2 mode=simulated file
  remove_lab
  mkdir -m 700 "$LAB"
  [[ $reason ]] || reason=$(obstacle_to_real_instances)
  if [[ $reason && $bare ]]; then
    rm -r "$LAB"
    die "a bare lab needs real instances, and $reason."
  elif [[ $reason ]]; then
    echo "Instances are simulated: $reason." >"$LAB/mode"
  else
    mode=real
    echo "Instances are real: containers that run systemd, cloud-init and a kubelet, as root on this host can." >"$LAB/mode"
  fi
  step "$(<"$LAB/mode")"
  need_kubernetes_servers
  need_etcd
  if [[ $mode == real ]]; then
    need_real_instance_programs
    need_images
  fi
  write_settings "$mode"
  load_lab
  if [[ $bare ]]; then step "Starting the cloud"; else step "Starting the control plane and the cloud"; fi
  if [[ $mode == real ]]; then start_network; fi
  start_cloud
  if [[ $bare ]]; then mkdir -m 700 "$PKI" && touch "$LAB/bare"; else start_control_plane; fi
  await_cloud
  for file in "$LAB"/*.pid; do basename "$file" .pid; done >"$LAB/complete"
}

# await_ready FILE...: prints each change in the Ready condition of the files' objects, until all are Ready.
await_ready() {
  local ready='.status.conditions[?(@.type=="Ready")]' deadline=$((SECONDS + 300)) report line
  local columns="kind:.kind,name:.metadata.name,ready:$ready.status,stalled:${ready/Ready/Stalled}.status"
  columns+=",spec:.metadata.generation,seen:.status.observedGeneration,message:$ready.message"
  local kind name status stalled generation observed message waiting
  local -A shown=()
  while :; do
    report=$(kube get "${@/#/--filename=}" --no-headers --output "custom-columns=$columns")
    waiting=
    while read -r kind name status stalled generation observed message; do
      [[ $observed == "$generation" ]] || status=False stalled=False message="waiting for the operator"
      [[ $status == True ]] && message=Ready || waiting="$kind $name"
      line="$kind $name: $message"
      [[ ${shown[$kind/$name]:-} == "$line" ]] || step "$line"
      shown[$kind/$name]=$line
      [[ $stalled != True ]] || die "$kind $name is stalled. See ./dev kubectl describe ${kind,,} $name"
    done <<<"$report"
    [[ $waiting ]] || return 0
    is_running "$LAB/operator" || daemon_failed operator "has ended"
    ((SECONDS < deadline)) || die "$waiting is not Ready after five minutes. The logs are in $LAB"
    sleep 1
  done
}

apply_and_await() {
  kube apply "${@/#/--filename=}" >/dev/null
  await_ready "$@"
}

# finish_bare_lab EXTRA...
finish_bare_lab() {
  local dir
  copy_is_current "$ROOT/operator/target/slipway" || copy_product "$ROOT/operator/target/slipway"
  publish_image
  add_extras laptop "$@"
  step "The lab is up, with a cloud, a laptop and no cluster. ./dev down removes it. To make a cluster that manages itself:"
  create_hint samples/self-managed demo
  for dir in "$MANIFESTS"/*; do create_hint "${dir#"$ROOT"/}" "${dir##*/}"; done
  say "Then look at it with ./dev kubectl --kubeconfig demo.kubeconfig get slipway,nodes"
}

up_command() {
  local option bare='' reason='' empty='' release='' tree=$ROOT extras=() more
  while (($#)); do
    option=$1
    shift
    if [[ $option == --with && $# -gt 0 ]]; then
      option+="=$1"
      shift
    fi
    case $option in
      --simulated) reason="you asked for --simulated" ;;
      --bare) bare=yes ;;
      --empty) empty=yes ;;
      --release=?*) release=${option#*=} ;;
      --with=?*)
        IFS=, read -ra more <<<"${option#*=}"
        extras+=("${more[@]}")
        ;;
      *) die "unknown option $option. Usage: ./dev up [--bare] [--simulated] [--empty] [--release=COMMIT] [--with EXTRA,...]" ;;
    esac
  done
  [[ $bare && $reason$release ]] && die "--bare goes with neither --simulated nor --release."
  check_extras "${extras[@]}"
  lock_lab
  need_basics
  need_java
  need_kubectl
  build
  if [[ $release ]]; then
    cache_release "$release"
    tree=$CACHE/release-$release
  fi
  if lab_is_running; then
    load_lab
    [[ $reason && $LAB_MODE == real ]] && die "a lab with real instances is running. First run ./dev down."
    if is_bare; then
      [[ $bare ]] || die "a bare lab is running. Add --bare to keep it, or first run ./dev down."
    else
      [[ ! $bare ]] || die "a lab with an API server is running. First run ./dev down, or give it a laptop with ./dev add laptop."
    fi
    step "The lab is running already. $(<"$LAB/mode")"
    copy_is_current "$ROOT/lab/target/lab" || step "Its cloud is an older build. To get the new one, first run ./dev down."
  else
    start_lab "$reason" "$bare"
  fi
  if [[ $bare ]]; then
    finish_bare_lab "${extras[@]}"
    return
  fi
  if [[ $release ]]; then refuse_downgrade "$tree"; fi
  install_api "$tree"
  ensure_operator "$tree"
  apply_and_await "$tree"/samples/quickstart/nodeclass*.yaml
  add_extras "${extras[@]}"
  [[ $empty ]] || apply_and_await "$tree/samples/quickstart"
  step "The lab is up, with $LAB_MODE instances. Look with ./dev kubectl get slipway,nodes and remove it with ./dev down."
}
