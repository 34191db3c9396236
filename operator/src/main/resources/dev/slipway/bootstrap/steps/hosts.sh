# shellcheck shell=bash
# No DNS server knows the new name, and sudo and the kubelet both look it up.
line="127.0.1.1 $(hostname)"
grep -qsxF "$line" "$ROOT/etc/hosts" || printf '\n%s\n' "$line" >>"$ROOT/etc/hosts"
