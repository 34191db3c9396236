# shellcheck shell=bash
# reboot_once always|if-required. The stamp comes first, so that no failure can make a loop of reboots.
reboot_once() {
  if [[ ! -e $STATE/reboot.done ]]; then
    [[ $1 != always && ! -e $ROOT/run/reboot-required ]] || : >"$RUN/rebooting"
    : >"$STATE/reboot.done"
  fi
  if [[ -e $RUN/rebooting ]]; then
    report reboot output "rebooting, as spec.rebootBeforeJoin asks"
    systemctl reboot
    sleep 300
    fail "the machine did not reboot"
  fi
}
