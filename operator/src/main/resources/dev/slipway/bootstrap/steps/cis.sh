# shellcheck shell=bash
for path in etc/{crontab,cron.{hourly,daily,weekly,monthly,d},ssh/sshd_config}; do
  # On Flatcar some are links into the read-only /usr.
  [[ ! -e $ROOT/$path || -L $ROOT/$path ]] || chmod go-rwx "$ROOT/$path"
done
for service in ssh.service sshd.service; do
  ! systemctl -q is-active "$service" || systemctl reload "$service"
done
