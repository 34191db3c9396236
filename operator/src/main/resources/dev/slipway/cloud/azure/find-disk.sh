# shellcheck shell=bash
# The image's udev rules link a disk by its LUN: azure-vm-utils for SCSI and NVMe, older rules for SCSI alone.
find_disk() {
  local link
  for link in "$ROOT/dev/disk/azure/data/by-lun/${1##*lun}" "$ROOT$1"; do
    if [[ -e $link ]]; then
      echo "$link"
      return
    fi
  done
}
