# shellcheck shell=bash
# Runs a program of the cached Debian on the host, whatever the host's own libraries are.

# exec_debian DEBIAN_DIR [--argv0 NAME] PROGRAM ARGUMENT...
exec_debian() {
  local libraries loader
  libraries=$1/root/usr/lib/$(uname -m)-linux-gnu
  loader=("$libraries"/ld-linux-*)
  exec "${loader[0]}" --inhibit-cache --library-path "$libraries:$libraries/systemd" "${@:2}"
}
