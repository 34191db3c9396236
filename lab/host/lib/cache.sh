# shellcheck shell=bash
# The cache of programs and images that all of a user's checkouts share, and the ways to fill it.

# cached NAME FILLER [ARGUMENT...]: makes sure that $CACHE/NAME is complete, by `FILLER DIR ARGUMENT...` if need be.
# NAME includes the version. A conda prefix cannot be moved, so an entry is filled in place and counts only once marked.
cached() {
  local name=$1 filler=$2 dir=$CACHE/$1
  shift 2
  [[ -e $dir/.complete ]] && return
  mkdir -p "$CACHE"
  (
    flock 7
    [[ -e $dir/.complete ]] && exit
    step "Installing $name into $CACHE"
    rm -rf --one-file-system "$dir"
    "$filler" "$dir" "$@"
    touch "$dir/.complete"
  ) 7>"$dir.lock"
}

can_use_apt() { is_root && have apt-get; }

# apt_install PACKAGE...: installs those that the host lacks.
apt_install() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]} with apt"
  quietly apt-get update
  quietly env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# from_conda DIR PACKAGE...
from_conda() {
  quietly env MAMBA_ROOT_PREFIX="$CACHE/conda" \
    micromamba create --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# download URL CHECKSUM_URL FILE: CHECKSUM_URL holds one SHA-256 or SHA-512 sum, or a list of sums and file names.
download() {
  local url=$1 file=$3 sums expected algorithm=sha256sum
  local curl=(curl --fail --silent --show-error --location --proto '=https' --retry 3)
  sums=$("${curl[@]}" "$2") || die "cannot download $2. With micromamba on PATH, conda-forge is used instead."
  [[ $sums == *$'\n'* ]] && sums=$(awk -v name="${url##*/}" '$2 == name' <<<"$sums")
  expected=${sums%%[[:space:]]*}
  ((${#expected} == 128)) && algorithm=sha512sum
  mkdir -p "$(dirname "$file")"
  "${curl[@]}" --output "$file" "$url" || die "cannot download $url"
  [[ $("$algorithm" <"$file") == "$expected  -" ]] || die "$url does not match the checksum in $2"
}

# from_tarball DIR URL CHECKSUM_URL: unpacks the archive's one top directory as DIR.
from_tarball() {
  download "$2" "$3" "$1/archive.tar.gz"
  tar -xzf "$1/archive.tar.gz" -C "$1" --strip-components=1 --no-same-owner
  rm "$1/archive.tar.gz"
}
