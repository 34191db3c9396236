# shellcheck shell=bash
# What every script of the lab starts from: strict mode, paths, messages and waiting.
# shellcheck disable=SC2034 # The variables are for the scripts that source this one.

if [[ $OSTYPE != linux* ]]; then
  echo "error: the lab runs only on Linux. Elsewhere, use a Linux virtual machine; 'mvn verify' works anywhere." >&2
  exit 1
fi

set -euo pipefail
shopt -s inherit_errexit nullglob
umask 022
PATH=$PATH:/usr/sbin:/sbin

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd -P)
HOST_DIR=$ROOT/lab/host
LAB=$ROOT/.lab
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/slipway

# Network namespaces, cgroups and ports belong to the whole host, so each checkout derives its own from its path.
LAB_ID=$(printf %s "$ROOT" | sha256sum | cut -c1-6)
LAB_NAME=slipway-$LAB_ID
GATEWAY=10.77.0.1

case $(uname -m) in
  aarch64) ARCH=arm64 ;;
  x86_64) ARCH=amd64 ;;
  *) ARCH=$(uname -m) ;;
esac

say() { printf '%s\n' "$*" >&2; }
step() { printf '[%3ds] %s\n' "$SECONDS" "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }
is_root() { ((EUID == 0)); }
digest() { sha256sum | cut -c1-12; }

# within SECONDS COMMAND...: repeats COMMAND until it succeeds, and fails when the time is up.
within() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.1
  done
}

# quietly PROGRAM...: shows the program's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  tail -n 60 <<<"$output" >&2
  die "failed: $*"
}

# A bare lab has no API server and no operator.
is_bare() { [[ -e $LAB/bare ]]; }

# Reads the settings of the lab that `./dev up` made.
load_lab() {
  [[ -d $LAB && ! -r $LAB ]] && die "the lab belongs to $(stat -c %U "$LAB"). Run this command as that user."
  [[ -f $LAB/env ]] || die "no lab is running. Start one with ./dev up."
  # shellcheck source=/dev/null
  source "$LAB/env"
}
