# shellcheck shell=bash
start_unit containerd.service "$ROOT/etc/containerd/config.toml"
