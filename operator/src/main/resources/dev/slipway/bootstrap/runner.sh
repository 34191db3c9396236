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
NO_TOKENS='s/[a-z0-9]{6}\.[a-z0-9]{16}/[redacted]/g'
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

# The lines, the words and the passwords in URLs of the files that came from Secrets.
secret_texts() {
  local file
  [[ ! -f $STATE/handoff/secret-files ]] || while IFS= read -r file; do
    sed -E 's/[^[:print:]]/ /g; s/^ +| +$//g; $a'\\ "$ROOT$file" | grep .... || true
    grep -aoE "[^[:space:]=:,'\"]{6,}" "$ROOT$file" || true
    sed -En 's|.*://[^:/]*:([[:graph:]]{4,})@.*|\1|p' "$ROOT$file" | grep . || true
  done <"$STATE/handoff/secret-files" 2>/dev/null
}

# quote STEP reports the lines of its input, without tokens or Secrets.
quote() {
  local line text
  sed -E 's/[^[:print:]]/ /g; $a'\\ | while IFS= read -r line; do
    while IFS= read -r text; do
      line=${line//"$text"/[redacted]}
    done < <(echo "$line" | grep -oFf <(secret_texts))
    line=$(echo "$line" | sed -E "$NO_TOKENS")
    report "$1" output "${line:0:300}"
  done
}

# Shows where a slow step is stuck. It waits with read, which leaves no child behind when it is killed.
watch_step() {
  until read -rt 30 <> <(:); do
    tail -n 5 "$RUN/$1.log" | quote "$1"
    report "$1" wait
  done
}

run_step() {
  local began=${EPOCHREALTIME/./} log=$RUN/$1.log watcher
  report "$1" start
  watch_step "$1" &>/dev/null 9>&- &
  watcher=$!
  disown
  attempt "step_$1" </dev/null >"$log" 2>&1 9>&-
  kill "$watcher" 2>/dev/null || true
  if [[ -s $log ]]; then
    sed -E "$NO_TOKENS; s/[^[:print:]]/ /g; \$a\\" "$log"
    tail -n 15 "$log" | if ((STATUS)); then cat; else grep -a ^warning: || true; fi | quote "$1"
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
