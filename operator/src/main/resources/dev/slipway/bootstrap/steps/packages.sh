# shellcheck shell=bash
missing=()
for program in curl ${KUBERNETES_VERSION:+containerd runc iptables}; do
  command -v "$program" >/dev/null || missing+=("$program")
done
[[ -s $ROOT/etc/ssl/certs/ca-certificates.crt || -s $ROOT/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem ]] || missing+=(ca-certificates)

((${#missing[@]} == 0)) || install_packages "${missing[@]}"
