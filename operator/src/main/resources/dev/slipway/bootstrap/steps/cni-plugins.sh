# shellcheck shell=bash
# The loopback plugin stands for the whole set, so it is moved in last.
bin=$ROOT$CNI_BIN_DIR
[[ ! -x $bin/loopback ]] || return 0

stage=$bin/.slipway
rm -rf "$stage"
mkdir -p "$stage"
if [[ -x $ROOT/usr/lib/cni/loopback ]]; then
  # Copies, since a network add-on's installer cannot write through a link that leaves its mount.
  cp -RL "$ROOT/usr/lib/cni/." "$stage"
else
  retry download "$CNI_MIRROR/v$CNI_VERSION/cni-plugins-linux-$ARCH-v$CNI_VERSION.tgz" "$stage/.tgz"
  tar -xzf "$stage/.tgz" --no-same-owner -C "$stage"
fi
[[ -x $stage/loopback ]] || fail "the CNI archive has no loopback plugin"
for plugin in "$stage"/*; do
  [[ $plugin == */loopback || -e $bin/${plugin##*/} ]] || mv "$plugin" "$bin"
done
mv "$stage/loopback" "$bin"
rm -r "$stage"
