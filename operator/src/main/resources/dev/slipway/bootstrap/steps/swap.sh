# shellcheck shell=bash
if grep -qs '^/' "$ROOT/proc/swaps"; then
  swapoff -a || true
  if grep '^/' "$ROOT/proc/swaps"; then
    fail "swap is still on: set spec.kubelet.config.failSwapOn to false to run with it"
  fi
fi
