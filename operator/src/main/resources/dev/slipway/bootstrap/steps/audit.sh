# shellcheck shell=bash
command -v auditctl >/dev/null || install_packages auditd
rules=$ROOT/etc/audit/rules.d
# Flatcar's own rules drop nearly every record, and Fedora's turn off the auditing of system calls.
for file in "$rules"/{80-selinux,99-default}.rules; do
  [[ ! -L $file ]] || put "$file" ''
done
! grep -qs '^-a task,never' "$rules/audit.rules" || sed -i '/^-a task,never/d' "$rules/audit.rules"
if command -v augenrules >/dev/null; then augenrules --load; else systemctl restart audit-rules.service; fi
