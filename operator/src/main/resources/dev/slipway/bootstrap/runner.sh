#!/bin/bash
# The head of the boot script: library.sh and the steps are appended to it.
# Lines that hold only a comment are stripped from all of them, so none may use a here-document.
set -euo pipefail
shopt -s inherit_errexit
umask 022
export LC_ALL=C

# The script sets up the tree that it was written into, so ROOT is empty on a machine.
ROOT=$(realpath -s "$0")
ROOT=${ROOT%/opt/slipway/bootstrap.sh}
STATE=$ROOT/var/lib/slipway
RUN=$ROOT/run/slipway
mkdir -p "$STATE" "$RUN"
chmod 700 "$RUN"
exec 9>"$RUN/lock"
flock 9

# Values are read, never evaluated, so they need no quoting.
load() {
  local line
  while IFS= read -r line; do
    declare -g "$line"
  done <"$1"
}

# report STEP EVENT [DETAIL]. A machine without a console still boots.
report() {
  local line="slipway: step=$1 event=$2${3:+ $3}"
  echo "$line"
  echo "$line" 2>/dev/null >>"$ROOT/dev/console" || true
}

warn() {
  echo "warning: $*"
}

fail() {
  echo "$*" >&2
  exit 1
}

# Sets STATUS. Bash ignores errexit in anything that runs as a condition, so never call this as one.
attempt() {
  set +e
  (
    set -e
    "$@"
  )
  STATUS=$?
  set -e
}

run_step() {
  local began=${EPOCHREALTIME/./} log=$RUN/$1.log line
  report "$1" start
  attempt "step_$1" </dev/null >"$log" 2>&1 9>&-
  if [[ -s $log ]]; then
    sed -Ei 's/[a-z0-9]{6}\.[a-z0-9]{16}/[redacted]/g; s/[^[:print:]]/ /g; $a'\\ "$log"
    cat "$log"
    while IFS= read -r line; do
      if ((STATUS)) || [[ $line == warning:* ]]; then
        report "$1" output "${line:0:300}"
      fi
    done < <(tail -n 15 "$log")
  fi
  if ((STATUS)); then
    report "$1" fail "exit=$STATUS"
    exit "$STATUS"
  fi
  report "$1" end "ms=$(((${EPOCHREALTIME/./} - began) / 1000))"
}

if [[ -f $ROOT/etc/slipway/node.env ]]; then
  load "$ROOT/etc/slipway/node.env"
fi
