# shellcheck shell=bash
# shellcheck source=/dev/null
source "$ROOT/opt/slipway/find-disk.sh"

# attach NAME DEVICE: waits two minutes for the disk, and sets `disk` to its stable link.
attach() {
  local tries found
  disk=$ROOT/dev/disk/slipway/$1
  for ((tries = 0; tries < 120; tries++)); do
    found=$(find_disk "$2")
    [[ ! $found ]] || break
    sleep 1
  done
  [[ $found ]] || fail "the data disk $1 did not appear as $2"
  mkdir -p "${disk%/*}"
  [[ $disk -ef $found ]] || ln -sfn "$found" "$disk"
}

# A new file system takes over what the image and spec.files put at its path. The marker lets a cut-off copy resume.
fill() {
  mkdir -p "$RUN/disk"
  mountpoint -q "$RUN/disk" || mount "$disk" "$RUN/disk"
  cp -a "$1/." "$RUN/disk"
  umount "$RUN/disk"
  rm "$2"
}

# mount_disk NAME DEVICE PATH FILESYSTEM OPTIONS
mount_disk() {
  local dir type uuid service probe=0 filling=$STATE/disk-$1.filling used=$STATE/disk-$1.used
  attach "$1" "$2"
  mkdir -p "$ROOT$3"
  dir=$(realpath "$ROOT$3")
  [[ $(mountpoint -d "$dir") != "$(mountpoint -x "$disk")" ]] || return 0

  # Only status 2 means that nothing was found, and a disk that cannot be read gives that too.
  head -c 4096 "$disk" >/dev/null
  blkid -p "$disk" >/dev/null || probe=$?
  if ((probe == 2)); then
    # A file system whose superblock is damaged looks blank too.
    [[ ! -e $used ]] || fail "the data disk $1 was in use and now shows no file system; it was left as it is"
    command -v "mkfs.$4" >/dev/null || install_packages "$([[ $4 == xfs ]] && echo xfsprogs || echo e2fsprogs)"
    put "$filling" "$3"
    "mkfs.$4" -q -L "$1" "$disk"
  fi
  type=$(blkid -p -o value -s TYPE "$disk") || true
  [[ $type == "$4" ]] || fail "the data disk $1 is not blank and holds ${type:-no file system}, not $4; it was left as it is"
  uuid=$(blkid -p -o value -s UUID "$disk")

  # Either may have files open at the path. Their own steps start them again.
  for service in kubelet.service containerd.service; do
    ! systemctl -q is-active "$service" || systemctl stop "$service"
  done
  [[ ! -e $filling ]] || fill "$dir" "$filling"
  put "$used" "$uuid"
  local target=${dir#"$ROOT"}
  target=${target//\\/\\134}
  # On later boots every service waits for the disk, yet a lost one does not end in the emergency shell.
  add_line "$ROOT/etc/fstab" "UUID=$uuid ${target// /\\040} $4 $5,nofail,x-systemd.before=local-fs.target 0 2"
  mount -t "$4" -o "$5" "$disk" "$dir"
  ! command -v restorecon >/dev/null || restorecon "$dir"
  # The journal would go on writing to the directory that is now hidden.
  [[ /var/log/journal/ != "$target"/* ]] || systemctl restart systemd-journald.service
}
