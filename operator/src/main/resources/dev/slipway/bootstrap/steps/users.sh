# shellcheck shell=bash
# Flatcar and Fedora CoreOS keep their own groups under /usr, where usermod cannot add a member.
local_group() {
  if ! grep -q "^$1:" "$ROOT/etc/group"; then
    getent group "$1" >>"$ROOT/etc/group" || groupadd "$1"
  fi
}

# add_user NAME UID login|system GROUP...
add_user() {
  local name=$1 uid=$2 options=(-m -s /bin/bash) group
  [[ $3 == login ]] || options=(-r -M -s /sbin/nologin)
  if ! id "$name" &>/dev/null; then
    if getent group "$name" >/dev/null; then options+=(-g "$name"); else options+=(-U); fi
    # sshd may refuse keys for the locked password that useradd gives by default.
    useradd "${options[@]}" ${uid:+-u "$uid"} -p '*' "$name"
    # useradd leaves alone a home that spec.files made first.
    [[ $3 != login ]] || chown "$name:" "$(home_of "$name")"
  fi
  [[ ! $uid || $(id -u "$name") == "$uid" ]] || fail "the image's user $name has another number than $uid: leave uid out"
  for group in "${@:4}"; do
    local_group "$group"
    usermod -aG "$group" "$name"
  done
}

home_of() {
  echo "$ROOT$(getent passwd "$1" | cut -d: -f6)"
}

# add_keys NAME KEY...
add_keys() {
  local ssh key file files=(authorized_keys)
  ssh=$(home_of "$1")/.ssh
  # Flatcar rebuilds authorized_keys from this directory.
  ! command -v update-ssh-keys >/dev/null || files+=(authorized_keys.d/slipway)
  umask 077
  for file in "${files[@]/#/$ssh/}"; do
    mkdir -p "${file%/*}"
    for key in "${@:2}"; do
      add_line "$file" "$key"
    done
  done
  umask 022
  chown -R "$1:" "$ssh"
}

need_sudo() {
  command -v sudo >/dev/null || install_packages sudo
}
