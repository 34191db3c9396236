# shellcheck shell=bash
kubelet=$ROOT/opt/slipway/kubernetes/v$KUBERNETES_VERSION/kubelet
if [[ ! -x $kubelet ]]; then
  if found=$(command -v kubelet) && [[ $("$found" --version) == "Kubernetes v$KUBERNETES_VERSION" ]]; then
    kubelet=$found
  else
    mkdir -p "${kubelet%/*}"
    retry download "$KUBERNETES_MIRROR/v$KUBERNETES_VERSION/bin/linux/$ARCH/kubelet" "$kubelet"
    chmod 755 "$kubelet"
  fi
fi
link=$ROOT/opt/slipway/bin/kubelet
if [[ ! $link -ef $kubelet ]]; then
  mkdir -p "${link%/*}"
  ln -sfn "$kubelet" "$link"
fi
