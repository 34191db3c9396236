# shellcheck shell=bash
# ./dev down

# Lets one up or down at a time work on this checkout's lab. Daemons must not inherit descriptor 8.
lock_lab() {
  [[ ! -d $LAB || -O $LAB ]] || is_root || die "the lab belongs to $(stat -c %U "$LAB"). Run this command as that user."
  exec 8<"$ROOT"
  # In an EXIT trap, a bare return would give the status that the script is exiting with, and so end the clean-up.
  flock --nonblock 8 && return 0
  step "Waiting for another ./dev command in this checkout"
  flock 8
}

unlock_lab() { exec 8<&-; }

remove_network_namespace() {
  ip netns pids "$1" | xargs -r kill -KILL 2>/dev/null || true
  ip netns delete "$1"
}

# These carry the lab's name, so they are found even when a crash left no record of them.
remove_kernel_objects() {
  local namespace device file
  remove_cgroup <(find /sys/fs/cgroup -type d -name "$LAB_NAME*" -prune 2>/dev/null)
  for namespace in "/run/netns/$LAB_NAME"*; do
    remove_network_namespace "${namespace##*/}"
  done
  for file in /sys/block/loop*/loop/backing_file; do
    device=${file#/sys/block/}
    if [[ $(<"$file") == "$LAB"/* ]]; then losetup --detach "/dev/${device%%/*}"; fi
  done
}

remove_lab() {
  local file dir
  # The cloud goes first, so that it starts nothing more. Nobody will read the state again, so nothing ends gently.
  stop_daemon cloud KILL
  for file in "$LAB"/*.pid; do
    stop_daemon "$(basename "$file" .pid)" KILL
  done
  if is_root; then
    for dir in "$LAB"/cloud/instances/*/instance.env; do
      "$HOST_DIR/instance" destroy "${dir%/*}" || say "warning: could not destroy ${dir%/*} in the usual way"
    done
    remove_kernel_objects
  fi
  rm -rf --one-file-system "$LAB"
}

down_command() {
  (($# == 0)) || die "usage: ./dev down"
  lock_lab
  remove_lab
  say "The lab is down."
}
