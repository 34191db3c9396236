# shellcheck shell=bash
# unit VERB NAME. Once a unit is set up, later boots are left to systemd, so a one-shot unit never runs twice in one.
unit() {
  [[ ! -e $STATE/units/$2 ]] || return 0
  "unit_$1" "$2" || unit_failed "$2"
  put "$STATE/units/$2" "$1"
}

# A unit that is running already has not read its drop-ins, but restarting a mount would take it away.
unit_refresh() {
  [[ ! $1 =~ \.(service|socket|timer)$ ]] || ! systemctl -q is-active "$1" || systemctl restart "$1"
}

unit_enable() {
  unit_refresh "$1" && systemctl start "$1" || return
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
