# shellcheck shell=bash
# add_packages NAME[=VERSION]...
add_packages() {
  local package state wanted=()
  for package; do
    state=$(dpkg-query -W -f '${db:Status-Status}=${Version}' "${package%%=*}" 2>/dev/null) || true
    [[ $state == installed=* && ($package != *=* || ${state#*=} == "${package#*=}") ]] || wanted+=("$package")
  done
  ((${#wanted[@]} == 0)) || install_packages --allow-downgrades --allow-change-held-packages "${wanted[@]}"
}
