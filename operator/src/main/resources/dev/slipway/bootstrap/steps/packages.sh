# shellcheck shell=bash
missing=()
for program in curl ${KUBERNETES_VERSION:+containerd runc iptables}; do
  command -v "$program" >/dev/null || missing+=("$program")
done
[[ -s $ROOT/etc/ssl/certs/ca-certificates.crt || -s $ROOT/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem ]] || missing+=(ca-certificates)

apt_install() {
  # Finishes an installation that a reboot cut short.
  dpkg --force-confold --configure -a || true
  # One broken repository fails the update, though the others may have all that is needed.
  apt-get -q update || true
  # confold keeps the config.toml that is already written.
  apt-get -qy -o DPkg::Lock::Timeout=60 -o Dpkg::Options::=--force-confold --no-install-recommends install "$@"
}

if ((${#missing[@]})); then
  command -v apt-get >/dev/null || fail "the image lacks ${missing[*]}, and has no apt-get"
  # Ubuntu's needrestart would otherwise restart services, this one included.
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
  retry apt_install "${missing[@]}"
fi
