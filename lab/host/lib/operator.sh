# shellcheck shell=bash
# The operator, as a process of its own under the shipped RBAC.

# Every link of the SDK's credential chain is answered here or switched off, so nothing can reach a real account.
DUMMY_CLOUD_ENVIRONMENT=(
  AWS_ACCESS_KEY_ID=lab AWS_SECRET_ACCESS_KEY=lab AWS_REGION=eu-west-1
  AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_EC2_METADATA_DISABLED=true NO_GCE_CHECK=true
  GOOGLE_APPLICATION_CREDENTIALS=/dev/null
)

# A workload identity, as Azure's webhook would give the pod, whose authority is the lab's own.
find_azure() {
  local url
  url=$(curl --disable -fsS --noproxy '*' "$LAB_CLOUD_URL/lab/azure/url")
  curl --disable -fsS --noproxy '*' "$LAB_CLOUD_URL/lab/azure/ca.crt" >"$PKI/azure.crt"
  echo lab >"$PKI/azure-token"
  AZURE_ENVIRONMENT=(
    AZURE_TENANT_ID=lab AZURE_CLIENT_ID=lab "AZURE_FEDERATED_TOKEN_FILE=$PKI/azure-token" "AZURE_CA_FILE=$PKI/azure.crt"
    "AZURE_AUTHORITY_HOST=$url" "AZURE_RESOURCE_MANAGER_ENDPOINT=$url" "AZURE_RESOURCE_MANAGER_AUDIENCE=$url"
  )
}

# A service account's key, whose tokens come from the lab's cloud.
make_google_key() (
  umask 077
  [[ -s $PKI/gce.json ]] || openssl genpkey -algorithm RSA 2>/dev/null | jq -Rs --arg url "http://$LAB_CLOUD_ADDRESS/gce/token" '{
    type: "service_account", client_id: "1", client_email: "operator@slipway-lab.iam.gserviceaccount.com",
    private_key_id: "1", private_key: ., token_uri: $url}' >"$PKI/gce.json"
)

# They work only inside the lab's network.
find_credentials() {
  find_azure
  make_google_key
  OPERATOR_CREDENTIALS=(
    "AWS_ENDPOINT_URL=http://$LAB_CLOUD_ADDRESS" "${DUMMY_CLOUD_ENVIRONMENT[@]}" "${AZURE_ENVIRONMENT[@]}"
    "GOOGLE_APPLICATION_CREDENTIALS=$PKI/gce.json"
  )
}

# install_api TREE: this checkout, or a release's.
install_api() {
  kube apply --server-side --force-conflicts -f "$1/crds" -f "$1/deploy/rbac" -f "$1/deploy/policy" >/dev/null
  kube wait --for condition=Established -f "$1/crds" >/dev/null
}

# start_operator [FLAG...]: a flag given here replaces the lab's own of that name.
start_operator() {
  local token flag flags=() defaults=(
    --installation=lab --namespaces=default "--listen=$LAB_OPERATOR_ADDRESS"
    "--aws-metadata-url=http://$LAB_CLOUD_ADDRESS" "--azure-metadata-url=http://$LAB_CLOUD_ADDRESS"
    "--gce-metadata-url=http://$LAB_CLOUD_ADDRESS" "--gce-endpoint=http://$LAB_CLOUD_ADDRESS/gce/"
    --leader-election-namespace=slipway-system
  )
  for flag in "${defaults[@]}"; do
    [[ " $* " == *" ${flag%%=*}"[\ =]* ]] || flags+=("$flag")
  done
  token=$(kube create token slipway --namespace slipway-system --duration 8760h)
  kubeconfig "https://$LAB_API_ADDRESS" "token: $token" >"$PKI/operator.conf"
  find_credentials
  start_inside operator env KUBECONFIG="$PKI/operator.conf" "${OPERATOR_CREDENTIALS[@]}" \
    SLIPWAY_JAVA_OPTS="${SLIPWAY_JAVA_OPTS:-}" sh "$LAB/dist/slipway/bin/slipway" run "${flags[@]}" "$@"
  await_daemon operator http_ok "$LAB_OPERATOR_URL/readyz"
}

# ensure_operator TREE: leaves that tree's build running.
ensure_operator() {
  if ! copy_is_current "$1/operator/target/slipway"; then
    stop_daemon operator
    copy_product "$1/operator/target/slipway"
    [[ ! -d $REPOSITORY ]] || publish_image
  fi
  is_running "$LAB/operator" && return
  step "Starting the operator"
  start_operator
}

operator_command() {
  case ${1:-}:${2:---} in
    stop:--) load_lab && stop_daemon operator ;;
    kill:--) load_lab && stop_daemon operator KILL ;;
    start:--)
      load_lab
      if is_bare; then die "a bare lab has no API server for an operator. ./dev down and ./dev up give one."; fi
      if has_ended "$LAB/operator"; then
        need_java
        need_kubectl
        start_operator "${@:3}"
      else
        (($# < 3)) || die "the operator is running already. To change its flags, first run ./dev operator stop."
        await_daemon operator http_ok "$LAB_OPERATOR_URL/readyz"
      fi
      ;;
    *) die "usage: ./dev operator stop | kill | start [-- FLAG...]" ;;
  esac
}

# slipway_inside COMMAND ARGUMENT...: as the operator to the clouds, and as an administrator to the cluster.
slipway_inside() {
  load_lab
  find_credentials
  local inside=()
  [[ $LAB_MODE == real ]] && inside=(nsenter "--net=/run/netns/$LAB_NAME")
  [[ $* == *--gce-endpoint* ]] || set -- "$1" "--gce-endpoint=$LAB_CLOUD_URL/gce/" "${@:2}"
  exec "${inside[@]}" env KUBECONFIG="$PKI/admin.conf" "${OPERATOR_CREDENTIALS[@]}" \
    sh "$ROOT/operator/target/slipway/bin/slipway" "${@/"$LAB_CLOUD_URL"/http://$LAB_CLOUD_ADDRESS}"
}

# These connect to machines, whose addresses must lead nowhere but into the lab.
needs_laptop() { [[ $* != *--help* ]] && { [[ ${1:-} =~ ^(create|recover|destroy)$ ]] || names_lab_cluster "$@"; }; }

slipway_command() {
  if is_bare || needs_laptop "$@"; then
    load_lab
    has_laptop 1 || die "this command runs on the lab's laptop. ./dev add laptop makes it."
    exec_on_laptop 1 slipway "$@"
  fi
  need_java
  build
  # Commands that need no cluster work without a lab. The others must not fall back on the user's own cluster.
  local cloud=http://127.0.0.1:1 cluster=(KUBECONFIG=/dev/null KUBERNETES_MASTER=https://127.0.0.1:1)
  if [[ -f $LAB/env ]]; then
    load_lab
    cloud=$LAB_CLOUD_URL cluster=("KUBECONFIG=$LAB/kubeconfig")
  fi
  unset "${!AWS_@}" "${!AZURE_@}" "${!KUBERNETES_@}"
  # These two connect to Hosts and to Incus, whose addresses must lead nowhere but into the lab.
  if [[ $* != *--help* && ${1:-} =~ ^(doctor|console)$ ]]; then slipway_inside "$@"; fi
  exec env "${cluster[@]}" AWS_ENDPOINT_URL="$cloud" "${DUMMY_CLOUD_ENVIRONMENT[@]}" \
    sh "$ROOT/operator/target/slipway/bin/slipway" "$@"
}
