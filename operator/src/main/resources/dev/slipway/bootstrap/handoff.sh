# shellcheck shell=bash
# Fetches the real boot script and its files from the operator's API server. direct-handoff.sh borrows make_key and unpack.
HANDOFF=$STATE/handoff

# call PATH [CURL_ARGUMENT...] prints the HTTP status. The token stays off the command line, which anyone can read.
call() {
  echo "Authorization: Bearer $HANDOFF_TOKEN" | curl -gsS --connect-timeout 10 -m 60 -H @- -o "$RUN/answer" \
    -w '%{http_code}' --cacert "$ROOT/etc/slipway/handoff/ca.crt" "${@:2}" "$HANDOFF_SERVER$1" || true
}

# patch_lease TYPE BODY
patch_lease() {
  call "/apis/coordination.k8s.io/v1/namespaces/$HANDOFF_NAMESPACE/leases/$HANDOFF_NAME" \
    -X PATCH -H "Content-Type: application/$1-patch+json" -d "$2"
}

refused() {
  case $1 in
  000) fail "cannot reach the API server at $HANDOFF_SERVER" ;;
  401 | 403) fail "the API server refuses the handoff's token ($1): it is used or expired, or bootstrap tokens are off" ;;
  *) fail "the API server answered the handoff with status $1" ;;
  esac
}

# Only the first claim is ever answered, so its keys must outlast a power cut.
make_key() {
  [[ -s $ROOT$1 ]] || openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 | place 0600 "$1"
  sync "$ROOT$1" "$ROOT${1%/*}"
}

# 422 means that it is claimed already, perhaps by an earlier run of this script. The reply will tell.
claim() {
  local text status name path
  make_key /var/lib/slipway/handoff/key
  text=$(openssl pkey -in "$HANDOFF/key" -pubout -outform DER | base64 -w0)
  while read -r name path; do
    make_key "$path"
    text+=" $name:$(openssl req -new -key "$ROOT$path" -subj "/CN=$name" -outform DER | base64 -w0)"
  done <"$ROOT/etc/slipway/handoff/keys"
  status=$(patch_lease json '[{"op":"test","path":"/spec/holderIdentity","value":""},{"op":"add","path":"/spec/holderIdentity","value":"'"$text"'"}]')
  [[ $status == 200 || $status == 422 ]] || refused "$status"
}

# The Machine's owner may take its time. The token's end is the deadline.
await_reply() {
  local status tries=0
  while status=$(call "/api/v1/namespaces/$HANDOFF_NAMESPACE/secrets/$HANDOFF_NAME") && [[ $status == 404 ]]; do
    if ((tries++ < 10)); then sleep 0.2; else sleep 1; fi
  done
  [[ $status == 200 ]] || refused "$status"
}

# A refusal means that the operator has closed the handoff already.
acknowledge() {
  local status
  status=$(patch_lease merge '{"metadata":{"annotations":{"slipway.dev/received":"true"}}}')
  [[ $status == 200 || $status == 40[134] ]] || refused "$status"
}

unpack() {
  local proof mode kind path content
  read -r proof
  [[ $proof == "$HANDOFF_TOKEN" ]] || fail "the handoff's reply is not from the operator"
  while read -r mode kind path content; do
    path=$(base64 -d <<<"$path")
    # A long here-string would pass through a file in /tmp.
    echo "$content" | base64 -d | place "$mode" "$path"
    sync "$ROOT$path"
    [[ $kind == plain ]] || echo "$path" >>"$HANDOFF/secret-files"
  done
}

receive() {
  retry claim
  retry await_reply
  trap 'rm -f "$RUN/answer" "$RUN/parcel"' EXIT
  # openssl writes before it has checked the tag, so nothing reads its output until it has succeeded.
  sed -En 's/.*"reply": *"([^"]*)".*/\1/p' "$RUN/answer" | base64 -d |
    openssl cms -decrypt -binary -inform DER -inkey "$HANDOFF/key" -out "$RUN/parcel" 2>/dev/null ||
    fail "the handoff's reply is not for this machine's key: someone else claimed it first, or openssl is older than 3"
  gzip -dc <"$RUN/parcel" | unpack
  systemctl daemon-reload
  : >"$HANDOFF/received"
  sync "$HANDOFF/received" "$HANDOFF"
}

step_handoff() {
  [[ ! -f $HANDOFF/closed ]] || return 0
  hash curl openssl || fail "the handoff needs curl and openssl 3 in the image"
  load "$ROOT/etc/slipway/handoff/access.env"
  mkdir -p "$HANDOFF"
  chmod 700 "$HANDOFF"
  [[ -f $HANDOFF/received ]] || receive
  rm -f "$HANDOFF/key"
  retry acknowledge
  : >"$HANDOFF/closed"
}
