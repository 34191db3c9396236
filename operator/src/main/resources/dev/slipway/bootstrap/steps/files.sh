# shellcheck shell=bash
# cloud-init gives up at the first file that it cannot write, yet still starts this script. node.env is written last.
[[ -f $ROOT/etc/slipway/node.env ]] || fail "a file could not be written: check that no path in spec.files is a directory or read-only"
