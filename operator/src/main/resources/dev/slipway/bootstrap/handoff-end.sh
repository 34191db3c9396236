# shellcheck shell=bash
# The end of the boot script of a machine that has a handoff.
run_step handoff
# shellcheck source=/dev/null
source "$ROOT/opt/slipway/handoff.sh"
