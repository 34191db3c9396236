# shellcheck shell=bash
config=$ROOT/etc/containerd/config.toml

# The boot or apt has usually started containerd since its config was written, and a restart would only cost time.
# Unit files that arrived with this script are another matter: systemd had not read them then.
if [[ ! -f $STATE/containerd.service.sha256 && $ROOT/run/containerd/containerd.sock -nt $config ]]; then
  current=yes
  for file in "$ROOT"/etc/systemd/system/containerd.service{,.d/*}; do
    [[ $file -ot $0 ]] || current=
  done
  [[ ! $current ]] || put "$STATE/containerd.service.sha256" "$(unit_sum containerd.service "$config")"
fi
start_unit containerd.service "$config"
