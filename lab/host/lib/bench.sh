# shellcheck shell=bash
# ./dev bench

# run_benchmark CLASS [MAVEN_OPTION...]: in a fresh lab, so that one benchmark's leftovers do not slow the next.
run_benchmark() (
  local options=() machines=1000
  if [[ $1 == FleetBench ]]; then
    options+=(--simulated)
    if [[ $* =~ -Dmachines=([0-9]+) ]] && ((BASH_REMATCH[1] > machines)); then machines=${BASH_REMATCH[1]}; fi
    # A thousand kubelets' heartbeats would take a two-core API server's time from what is being measured.
    export LAB_LEASE_PERIOD=${LAB_LEASE_PERIOD:-$((120 * machines / 1000))}
  fi
  if [[ $1 == CreateBench ]] && is_root; then options+=(--bare); fi
  start_test_lab "${options[@]}"
  failsafe lab "$@" --quiet
)

bench_command() {
  local argument name names=() options=()
  for argument; do
    if [[ $argument =~ ^--machines=([1-9][0-9]*)$ ]]; then
      options+=("-Dmachines=${BASH_REMATCH[1]}")
    elif [[ $argument == --crowded ]]; then
      options+=(-Dcrowded=true)
    elif [[ -f $ROOT/lab/src/test/java/dev/slipway/lab/bench/$argument.java && $argument == *Bench ]]; then
      names+=("$argument")
    else
      die "unknown benchmark or option $argument. Usage: ./dev bench [--machines=N] [--crowded] [NAME...]"
    fi
  done
  if ((${#names[@]} == 0)); then
    for name in "$ROOT"/lab/src/test/java/dev/slipway/lab/bench/*Bench.java; do names+=("$(basename "$name" .java)"); done
  fi
  need_basics
  need_maven
  need_test_programs
  rm -f "$ROOT/lab/target/bench.txt"
  for name in "${names[@]}"; do run_benchmark "$name" "${options[@]}"; done
  [[ -f $ROOT/lab/target/bench.txt ]] || die "no benchmark could run here. Those with real instances need root."
  cat "$ROOT/lab/target/bench.txt"
}
