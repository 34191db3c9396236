# shellcheck shell=bash
# Earlier releases of the operator, built from this repository's history. lab/releases.txt lists their commits.

RELEASES=$ROOT/lab/releases.txt

# fill_release DIR COMMIT
fill_release() {
  git -C "$ROOT" cat-file -e "$2^{commit}" ||
    die "git cannot read the release $2 from this checkout's history. In a shallow clone, run git fetch --unshallow."
  mkdir -p "$1"
  git -C "$ROOT" archive "$2" | tar -x -C "$1" --no-same-owner
  maven --quiet --file "$1/pom.xml" --projects operator -Dquick -Dmaven.test.skip package >&2
}

# cache_release COMMIT: leaves its files and its build in $CACHE/release-COMMIT.
cache_release() {
  grep -qxF -- "$1" "$RELEASES" || die "$1 is not a release. lab/releases.txt lists these: $(xargs <"$RELEASES")"
  cached "release-$1" fill_release "$1"
}

cache_releases() {
  local release
  for release in $(<"$RELEASES"); do
    cache_release "$release"
  done
}

# refuse_downgrade TREE: a release may not understand what a later build stored, and so replace its machines.
refuse_downgrade() {
  if [[ -d $LAB/dist/slipway ]] && ! copy_is_current "$1/operator/target/slipway"; then
    [[ ! $(kube get machines.slipway.dev --all-namespaces --output name) ]] ||
      die "this lab has Machines of another build. First delete them, or run ./dev down."
  fi
}
