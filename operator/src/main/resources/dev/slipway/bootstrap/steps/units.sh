# shellcheck shell=bash
# unit VERB NAME. Once a unit is set up, later boots are left to systemd, so a one-shot unit never runs twice in one.
unit() {
  [[ ! -e $STATE/units/$2 ]] || return 0
  "unit_$1" "$2" || unit_failed "$2"
  put "$STATE/units/$2" "$1"
}

# run_unit start|restart NAME. A unit that is ordered after this script cannot start until the script has ended.
run_unit() {
  if [[ " $(systemctl show --value -p After "$2") " == *" slipway-bootstrap.service "* ]]; then
    systemctl --no-block "$@"
  else
    systemctl "$@"
  fi
}

# A unit that is running already has not read its drop-ins, but restarting a mount would take it away.
unit_refresh() {
  [[ ! $1 =~ \.(service|socket|timer)$ ]] || ! systemctl -q is-active "$1" || run_unit restart "$1"
}

unit_enable() {
  unit_refresh "$1" && run_unit start "$1" || return
  if [[ $(systemctl is-enabled "$1") == static ]]; then
    systemctl -q add-wants multi-user.target "$1"
  else
    systemctl -q enable "$1"
  fi
}

unit_disable() {
  [[ $(systemctl is-enabled "$1" 2>/dev/null) != enabled ]] || systemctl -q disable "$1" || return
  ! systemctl -q is-active "$1" || systemctl stop "$1"
}
