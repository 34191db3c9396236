# shellcheck shell=bash
# Xen keeps the name that the launch asked for. Nitro numbers disks as they answer, and puts that name, with or without
# /dev/, at byte 3072 of the controller's identity.
find_disk() {
  local model device name
  if [[ -e $ROOT$1 ]]; then
    echo "$ROOT$1"
    return
  fi
  for model in "$ROOT"/sys/block/nvme*n1/device/model; do
    grep -qs 'Elastic Block Store' "$model" || continue
    command -v nvme >/dev/null || install_packages nvme-cli >&2
    device=${model%/device/model}
    device=$ROOT/dev/${device##*/}
    name=$(nvme id-ctrl -b "$device" | head -c 3104 | tail -c 32 | tr -d ' \0') || true
    if [[ ${name#/dev/} == "${1#/dev/}" ]]; then
      echo "$device"
      return
    fi
  done
}
