# shellcheck shell=bash
# Maven builds, and the copy of their result that the lab runs from.

BUILD_STAMP=$ROOT/lab/target/dev-build.stamp

# After `sudo ./dev up`, the checkout's owner must still be able to build.
return_build_to_owner() {
  local target
  if is_root && [[ ! -O $ROOT ]]; then
    for target in "$ROOT"/{.,operator,lab}/target; do
      [[ ! -d $target ]] || chown -R --no-dereference --reference="$ROOT" "$target"
    done
  fi
}

maven() {
  local status=0
  need_maven
  (cd "$ROOT" && MAVEN_OPTS="-Djansi.noreset=true ${MAVEN_OPTS:-}" mvn --batch-mode --no-transfer-progress "$@" 8<&-) ||
    status=$?
  return_build_to_owner
  return "$status"
}

# fingerprint PATH...: of the names and contents of the files under those paths of the checkout.
fingerprint() {
  (cd "$ROOT" && { find "$@" -type f -exec cksum {} + 2>/dev/null || true; } | sort | digest)
}

sources_fingerprint() { fingerprint pom.xml .mvn samples {operator,lab}/{pom.xml,src/main}; }
products_fingerprint() { fingerprint operator/target/slipway lab/target/lab; }

# record_build SOURCES_FINGERPRINT: the stamp covers the products too, as a plain `mvn package` may replace them.
record_build() {
  echo "$1 $(products_fingerprint)" >"$BUILD_STAMP"
  return_build_to_owner
}

build() {
  local sources
  sources=$(sources_fingerprint)
  [[ -f $BUILD_STAMP && $(<"$BUILD_STAMP") == "$sources $(products_fingerprint)" ]] && return
  step "Building"
  rm -rf "$ROOT/operator/target/slipway" "$ROOT/lab/target/lab"
  maven --quiet -Dquick -Dmaven.test.skip package >&2
  record_build "$sources"
}

# copy_product DIR: into .lab/dist, because a JVM fails in odd ways when its jars are rewritten under it.
copy_product() {
  mkdir -p "$LAB/dist"
  rm -rf "$LAB/dist/${1##*/}"
  cp -r "$1" "$LAB/dist"
}

copy_is_current() { diff -rq "$1" "$LAB/dist/${1##*/}" &>/dev/null; }

# What `slipway create` installs.
generate_bundled_manifests() {
  local manifests
  need_helm
  manifests=$(helm template slipway "$ROOT/deploy/helm/slipway" --namespace slipway-system --skip-schema-validation \
    --set 'installation=CHANGE_ME,namespaces={default},image.repository=registry.example/slipway,selfManaged=true')
  {
    echo '# Written from the Helm chart by ./dev generate.'
    sed '1d; /^# Source:/d; /^$/d' <<<"$manifests"
  } >"$ROOT/operator/src/main/resources/dev/slipway/cli/install/operator.yaml"
}

generate_command() {
  [[ $* == '' || $* == --baseline ]] || die "usage: ./dev generate [--baseline]"
  rm -rf "$ROOT/operator/target/classes/META-INF/fabric8"
  maven --quiet -Dquick --projects operator test -Dtest=CrdFilesTest -Dgenerate
  generate_manifests
  generate_bundled_manifests
  [[ $* == '' ]] || maven --quiet -Dquick --projects operator surefire:test -Dtest=CrdCompatibilityTest -Dbaseline=true
}
