#!/bin/bash
# watchdog.sh UNIT PROBE...: restarts UNIT when it is active and PROBE has failed six times in a row.
failures=0
while sleep 10; do
  if ! systemctl -q is-active "$1" || timeout 10 "${@:2}" >/dev/null; then
    failures=0
  elif ((++failures == 6)); then
    echo "$1 does not answer: restarting it"
    systemctl try-restart "$1"
    failures=0
  fi
done
