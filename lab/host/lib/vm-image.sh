# shellcheck shell=bash
# The image "vm": a Debian with a kernel of its own, for what a container cannot prove. Only tests tagged "qemu" use it.

VM_PACKAGES=linux-image-cloud-amd64,initramfs-tools,qemu-guest-agent

fill_vm_debian() {
  mkdir -p "$1"
  chmod 700 "$1"
  quietly unshare --mount mmdebstrap --variant=minbase --include="$GUEST_PACKAGES,$VM_PACKAGES" bookworm "$1/root"
  rm -rf "$1"/root/etc/{hostname,resolv.conf,machine-id} "$1/root/var/lib/dbus/machine-id"
  touch "$1"/root/etc/{resolv.conf,machine-id}
}

need_vm_debian() {
  apt_install qemu-system-x86 e2fsprogs
  VM_DEBIAN=$CACHE/vm-debian-$(digest <<<"$GUEST_PACKAGES $VM_PACKAGES $(declare -f fill_vm_debian)")
  cached "${VM_DEBIAN##*/}" fill_vm_debian
}

fill_vm_disk() {
  local dir=$1 root=$1/root
  mkdir -m 700 "$dir"
  cp -al "$VM_DEBIAN/root" "$root"
  (cd "$LAB/images/common/root" && cp -r --parents --remove-destination usr/share/lab etc/{cloud,containerd} \
    etc/systemd/system/containerd.service.d "$root")
  cp -r --no-preserve=mode --remove-destination "$HOST_DIR/vm-image/." "$root"
  quietly chroot "$root" systemctl enable systemd-networkd.service
  quietly chroot "$root" systemctl mask networking.service apt-daily.timer apt-daily-upgrade.timer
  cp -L "$root/vmlinuz" "$root/initrd.img" "$dir"
  quietly mke2fs -t ext4 -L root -d "$root" "$dir/root.img" 6G
  rm -r "$root"
}

# For a running lab with real instances.
need_vm_image() {
  [[ $ARCH == amd64 ]] || die "the QEMU guest is built only on amd64 hosts"
  need_vm_debian
  local disk
  disk=vm-disk-$({
    echo "$VM_DEBIAN"
    readlink "$LAB/images/common"
    declare -f fill_vm_disk
    cd "$HOST_DIR/vm-image" && find . -type f -exec sha256sum {} + | sort
  } | digest)
  cached "$disk" fill_vm_disk
  ln -sfn "$CACHE/$disk" "$LAB/images/vm"
}
