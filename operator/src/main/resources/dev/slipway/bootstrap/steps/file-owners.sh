# shellcheck shell=bash
# own PATH OWNER. chown clears the set-ID bits.
own() {
  local mode
  mode=$(stat -c %a "$ROOT$1")
  chown "$2" "$ROOT$1" || fail "$1 cannot be given to $2: add the user and group to spec.users, or use numbers"
  chmod "$mode" "$ROOT$1"
}
