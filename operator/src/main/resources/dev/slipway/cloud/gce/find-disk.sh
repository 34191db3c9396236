# shellcheck shell=bash
# The first link comes from the udev rules of Google's guest environment. Without those, a SCSI disk still has the second.
find_disk() {
  local link
  for link in "$ROOT"/dev/disk/by-id/{google-,scsi-0Google_PersistentDisk_}"$1"; do
    if [[ -e $link ]]; then
      echo "$link"
      return
    fi
  done
}
