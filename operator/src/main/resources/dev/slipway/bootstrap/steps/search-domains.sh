# shellcheck shell=bash
search_in() {
  local file=$ROOT/etc/resolv.conf others
  if systemctl -q is-active systemd-resolved.service; then
    put "$ROOT/etc/systemd/resolved.conf.d/slipway.conf" $'[Resolve]\nDomains='"$*"
    start_unit systemd-resolved.service
  elif ! grep -qsF "search $*" "$file"; then
    # Only the last search line counts. The file is written in place, since it may be a link.
    others=$(sed -En 's/^(search|domain)[[:space:]]+/ /p' "$file" 2>/dev/null | tail -n 1) || true
    add_line "$file" "search $*$others"
  fi
}
