# shellcheck shell=bash
# check_nvidia PROGRAM fail|warn
check_nvidia() {
  if grep -qsx 0x10de "$ROOT"/sys/bus/pci/devices/*/vendor; then
    modprobe -a nvidia nvidia_uvm || warn "no NVIDIA driver: use an image that has it, or the GPU operator"
  fi
  command -v "$1" >/dev/null || "$2" "no $1: use an image that has it, or nvidiaRuntime Available with the GPU operator"
}
