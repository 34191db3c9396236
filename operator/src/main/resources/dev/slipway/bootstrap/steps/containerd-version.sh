# shellcheck shell=bash
# containerd 1.6 would start, and ignore every setting.
version=$(containerd --version)
[[ ! $version =~ \ v?1\.[0-9]+\. ]] || fail "spec.containerd.configVersion 3 needs containerd 2, but the image has $version; use 2"
