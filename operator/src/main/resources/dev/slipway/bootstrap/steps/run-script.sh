# shellcheck shell=bash
run_script() {
  [[ ! -e $STATE/$1.succeeded ]] || return 0
  (
    set -a
    HOME=/root
    unset LC_ALL
    load "$ROOT/etc/slipway/node.env"
    [[ ! -f $RUN/identity.env ]] || load "$RUN/identity.env"
    use_proxy
    cd "$ROOT/" || exit
    "$ROOT/opt/slipway/scripts/$1"
  )
  : >"$STATE/$1.succeeded"
  sync "$STATE/$1.succeeded"
}
