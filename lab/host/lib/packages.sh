# shellcheck shell=bash
# What users install from: the chart, the plain manifests and the image.

HELM_VERSION=4.2.0
KUSTOMIZE_VERSION=5.8.1
JAVA_MODULES=java.se,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.net,jdk.unsupported,jdk.zipfs

fill_helm() {
  local url=https://get.helm.sh/helm-v$HELM_VERSION-linux-$ARCH.tar.gz
  if have micromamba; then
    from_conda "$1" "kubernetes-helm=$HELM_VERSION"
  else
    from_tarball "$1/bin" "$url" "$url.sha256sum"
  fi
}

need_helm() { tool "helm-$HELM_VERSION" fill_helm; }

fill_kustomize() {
  local release=https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv$KUSTOMIZE_VERSION
  if have micromamba; then
    from_conda "$1" "kustomize=$KUSTOMIZE_VERSION"
  else
    download "$release/kustomize_v${KUSTOMIZE_VERSION}_linux_$ARCH.tar.gz" "$release/checksums.txt" "$1/bin/archive.tar.gz"
    tar -xzf "$1/bin/archive.tar.gz" -C "$1/bin" --no-same-owner
    rm "$1/bin/archive.tar.gz"
  fi
}

need_kustomize() { tool "kustomize-$KUSTOMIZE_VERSION" fill_kustomize; }

helm_command() {
  load_lab
  need_helm
  KUBECONFIG=$LAB/kubeconfig KUBECACHEDIR=$LAB/kubectl-cache exec helm "$@"
}

# The operator refuses the installation name CHANGE_ME, as does the chart's schema.
generate_manifests() {
  local manifests
  need_helm
  manifests=$(helm template slipway "$ROOT/deploy/helm/slipway" --namespace slipway-system --skip-schema-validation \
    --set 'installation=CHANGE_ME,namespaces={default},image.repository=registry.example/slipway' \
    --show-only templates/operator.yaml)
  {
    echo '# Written from the Helm chart by ./dev generate.'
    sed '1d; /^# Source:/d; /^$/d' <<<"$manifests"
  } >"$ROOT/deploy/operator/operator.yaml"
}

# The lab's busybox image, with a runtime linked from the host's JDK and the libraries which that needs.
fill_java_image() {
  local tree=$1/java.tar.d/root
  mkdir -p "$tree/bin"
  quietly jlink --add-modules "$JAVA_MODULES" --no-header-files --no-man-pages --output "$tree/opt/java"
  ln -s /opt/java/bin/java "$tree/bin/java"
  ldd "$tree"/opt/java/{bin/java,lib/server/libjvm.so,lib/lib{net,nio,zip}.so} | grep -vF "$tree" | grep -o '/[^ ]*' |
    sort -u | xargs cp --dereference --parents --target-directory "$tree"
  container_image "$DEBIAN/root/bin/busybox" lab.local/java:1 '["java"]' "$1/java.tar"
}

need_java_image() {
  need_java
  need_debian
  JAVA_IMAGE=$CACHE/image-java-$(digest <<<"${DEBIAN##*/} $JAVA_MODULES $(jlink --version) $(declare -f fill_java_image container_image)")
  cached "${JAVA_IMAGE##*/}" fill_java_image
}

image_command() {
  is_root || die "the image's base comes from the real instances' Debian, which needs root. docs/getting-started/install.md builds on a public one."
  need_maven
  need_java_image
  build
  maven --quiet -Dquick --projects operator jib:buildTar -Dimage=lab.local/slipway:dev \
    -Djib.from.image="tar://$JAVA_IMAGE/java.tar" -Djib.from.platforms="linux/$ARCH" -Djib.disableUpdateChecks \
    -Djib.baseImageCache="$CACHE/jib" -Djib.applicationCache="$CACHE/jib"
  step "The image lab.local/slipway:dev is in operator/target/jib-image.tar"
}
