# shellcheck shell=bash
mask() {
  [[ $(systemctl is-enabled "$1" 2>/dev/null) == masked ]] || systemctl -q mask "$1"
  ! systemctl -q is-active "$1" || systemctl stop "$1"
}
