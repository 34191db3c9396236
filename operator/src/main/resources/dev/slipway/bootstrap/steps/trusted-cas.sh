# shellcheck shell=bash
# An image with neither program runs the second when ca-certificates is installed.
if command -v update-ca-trust >/dev/null; then
  update-ca-trust
elif command -v update-ca-certificates >/dev/null; then
  update-ca-certificates
fi
# containerd reads the store only once. Its own step starts it again.
! systemctl -q is-active containerd.service || systemctl stop containerd.service
