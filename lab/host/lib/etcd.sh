# shellcheck shell=bash
# etcd for the lab's instances, and etcdctl for their clusters.

# The newest that conda-forge has. Only instances run it, in the tests of upgrades.
CONDA_ETCD_VERSION=3.4.16

# fill_etcd_mirror DIR: each release that can be had, laid out as the etcd project publishes it.
fill_etcd_mirror() {
  cached "etcd-$ETCD_VERSION" fill_etcd
  pack_etcd "$1" "$ETCD_VERSION"
  cached "etcd-$CONDA_ETCD_VERSION" fill_older_etcd
  pack_etcd "$1" "$CONDA_ETCD_VERSION"
}

fill_older_etcd() {
  local release=https://github.com/etcd-io/etcd/releases/download/v$CONDA_ETCD_VERSION
  if have micromamba; then
    from_conda "$1" "etcd=$CONDA_ETCD_VERSION"
  else
    from_tarball "$1/bin" "$release/etcd-v$CONDA_ETCD_VERSION-linux-$ARCH.tar.gz" "$release/SHA256SUMS"
  fi
}

# pack_etcd DIR VERSION
pack_etcd() {
  local release=$1/v$2 name=etcd-v$2-linux-$ARCH
  mkdir -p "$release"
  (cd "$CACHE/etcd-$2/bin" && tar -cf - --transform "s,^,$name/," etcd*) | gzip -1 >"$release/$name.tar.gz"
  (cd "$release" && sha256sum "$name.tar.gz" >SHA256SUMS)
}

etcdctl_command() {
  (($# >= 1)) || die "usage: ./dev etcdctl ETCDCLUSTER ARGUMENT..."
  load_lab
  [[ $LAB_MODE == real ]] || die "this lab's instances are simulated, so they run no etcd. Real ones need root."
  need_kubectl
  need_etcd
  local secret dir file status=0
  secret=$(kube get secret "$1-etcd-client" --ignore-not-found --output json)
  [[ $secret ]] || die "the EtcdCluster $1 has no client Secret yet. ./dev kubectl get etcdclusters shows how far it is."
  dir=$(mktemp -d "$LAB/etcdctl.XXXXXX")
  for file in ca.crt tls.crt tls.key endpoints; do
    jq -r --arg name "$file" '.data[$name]' <<<"$secret" | base64 -d >"$dir/$file"
  done
  local flags=(--cacert "$dir/ca.crt" --cert "$dir/tls.crt" --key "$dir/tls.key")
  [[ " $* " == *" --endpoints"[\ =]* ]] || flags+=(--endpoints "$(<"$dir/endpoints")")
  env -u https_proxy -u HTTPS_PROXY nsenter --net="/run/netns/$LAB_NAME" etcdctl "${flags[@]}" "${@:2}" || status=$?
  rm -r "$dir"
  return "$status"
}
