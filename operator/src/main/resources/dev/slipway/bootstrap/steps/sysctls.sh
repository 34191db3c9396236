# shellcheck shell=bash
# set_sysctl PATH VALUE fail|warn
set_sysctl() {
  local file=$ROOT/proc/sys/$1
  if [[ ! -f $file ]]; then
    "$3" "the kernel has no setting $1: correct its name, or add its module to spec.kernelModules"
  elif [[ $(tr '\t' ' ' <"$file") != "$2" ]]; then
    printf '%s\n' "$2" >"$file" || "$3" "the kernel refused $2 for $1"
  fi
}
