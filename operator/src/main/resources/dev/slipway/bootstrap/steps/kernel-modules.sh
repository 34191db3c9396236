# shellcheck shell=bash
module() {
  [[ -d $ROOT/sys/module/${1//-/_} ]] || modprobe "$1" || fail "cannot load $1: correct its name, or add its package to spec.packages"
}
