# shellcheck shell=bash
load "$RUN/identity.env"
# The kernel takes 64 bytes. The kubelet is told the node's name, so it does not depend on this.
name=$NODE_NAME
((${#name} <= 64)) || name=${name%%.*}
name=${name:0:64}
[[ $(hostname) == "$name" ]] || hostname "$name"
put "$ROOT/etc/hostname" "$name"
