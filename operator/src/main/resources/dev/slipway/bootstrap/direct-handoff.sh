# shellcheck shell=bash
# Nothing can connect to a laptop, so a machine that one has launched listens for its handoff. ListenerClient is the other side.
HANDOFF=$STATE/handoff

# announce EVENT [DETAIL]
announce() {
  local detail=$HANDOFF_NAME${2:+ $2} device
  report handoff "$1" "$detail" &>/dev/null
  # /dev/console is only the last of the kernel's consoles, which may be the screen.
  while read -r device; do
    [[ ! -e $ROOT/dev/$device ]] ||
      echo "slipway: step=handoff event=$1 $detail" | timeout 2 tee -a "$ROOT/dev/$device" &>/dev/null || true
  done < <(grep -soE '(ttyS|ttyAMA|hvc)[0-9]+ ' "$ROOT/sys/class/tty/console/active")
}

public_key() {
  openssl pkey -in "$HANDOFF/key" -pubout -outform DER
}

announce_key() {
  local sum
  sum=$(public_key | sha256sum)
  announce key "${sum:0:64}"
}

# This comes before the downloads, because a console may take minutes to show a line.
step_handoff-key() {
  [[ ! -f $HANDOFF/received ]] || return 0
  hash openssl || fail "the handoff needs openssl 3 in the image"
  load "$ROOT/etc/slipway/handoff/access.env"
  mkdir -p "$HANDOFF"
  chmod 700 "$HANDOFF"
  make_key /var/lib/slipway/handoff/key
  # The first line may follow a login prompt, and then does not count.
  announce_key
  announce_key
}

claim_text() {
  local name path
  public_key | base64 -w0
  while read -r name path; do
    make_key "$path"
    echo -n " $name:"
    openssl req -new -key "$ROOT$path" -subj "/CN=$name" -outform DER | base64 -w0
  done <"$ROOT/etc/slipway/handoff/keys"
}

# openssl writes before it has checked the tag, so nothing reads its output until it has succeeded.
open_reply() {
  if base64 -d <"$RUN/answer" | openssl cms -decrypt -binary -inform DER -inkey "$HANDOFF/key" -out "$RUN/parcel" 2>/dev/null; then
    gzip -dc <"$RUN/parcel" | unpack
    systemctl daemon-reload
    : >"$HANDOFF/received"
    sync "$HANDOFF/received" "$HANDOFF"
    echo received >&5
  else
    echo unreadable >&5
  fi
}

# Only a client that has shown the laptop's key reaches these pipes. s_server serves one connection at a time, so it is
# ended after five seconds without a line, which drops every client that hangs. Its errors quote what clients send, so
# they must never reach the console, which the laptop trusts.
listen() {
  local line options=()
  [[ -e $ROOT/proc/net/if_inet6 ]] || options=(-4)
  exec 5<>"$RUN/to-laptop"
  openssl s_server -quiet -tls1_3 -num_tickets 0 -accept "$HANDOFF_LISTEN" "${options[@]}" -key "$HANDOFF/key" \
    -cert "$RUN/listener.crt" -Verify 1 -verify_return_error -no_check_time -no-CApath -no-CAstore \
    -CAfile "$ROOT/etc/slipway/handoff/ca.crt" <&5 >"$RUN/from-laptop" 2>/dev/null &
  LISTENER=$!
  while read -rt 5 -u 4 line; do
    case $line in
    claim) echo "claim $CLAIM_TEXT" >&5 ;;
    reply) : >"$RUN/answer" ;;
    +*) echo "${line:1}" >>"$RUN/answer" ;;
    open) open_reply ;;
    bye) [[ ! -f $HANDOFF/received ]] || break ;;
    esac
  done 4<"$RUN/from-laptop"
  stop_listener
}

stop_listener() {
  if [[ $LISTENER ]]; then
    kill -KILL "$LISTENER" || true
    wait "$LISTENER" || true
  fi 2>/dev/null
  LISTENER=
  exec 5>&-
}

# There is no deadline, because the laptop may sleep for days.
receive() {
  local began early=0
  LISTENER=
  trap 'stop_listener; rm -f "$RUN"/{answer,parcel,listener.crt,to-laptop,from-laptop}' EXIT
  CLAIM_TEXT=$(claim_text)
  openssl req -x509 -key "$HANDOFF/key" -subj /CN=handoff -out "$RUN/listener.crt"
  rm -f "$RUN"/{to,from}-laptop
  mkfifo "$RUN"/{to,from}-laptop
  until [[ -f $HANDOFF/received ]]; do
    ((early < 5)) || fail "cannot listen on port $HANDOFF_LISTEN: another program uses it, or openssl is older than 3"
    ((early == 0)) || sleep 1
    # Reading a container's console empties it, so the line is repeated.
    announce_key
    began=$SECONDS
    listen
    early=$((SECONDS - began < 4 ? early + 1 : 0))
  done
}

step_handoff() {
  load "$ROOT/etc/slipway/handoff/access.env"
  [[ -f $HANDOFF/received ]] || receive
  rm -f "$HANDOFF/key"
  # For a laptop that died before it had recorded the receipt.
  announce received
  announce received
}
run_step handoff-key
