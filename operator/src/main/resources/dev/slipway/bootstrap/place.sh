# shellcheck shell=bash
# place MODE PATH writes its input there, unless it is there already. Nobody else can read the file before its mode is set.
place() {
  local file=$ROOT$2 new=$ROOT${2%/*}/.slipway-new
  mkdir -p "${file%/*}/"
  (umask 077 && cat >"$new")
  if [[ -f $file && ! -L $file && $(sha256sum <"$file") == "$(sha256sum <"$new")" ]]; then
    rm "$new"
  else
    mv -T "$new" "$file"
    ! command -v restorecon >/dev/null || restorecon "$file"
  fi
  [[ $(stat -c %04a "$file") == "$1" ]] || chmod "$1" "$file"
}
