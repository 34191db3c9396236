# Prometheus rules. Each runbook is a section of docs/runbooks/alerts.md: put your copy's address before the paths.
groups:
  - name: slipway
    rules:
      - alert: SlipwayDown
        expr: 'absent(slipway_clock_skew_seconds)'
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "No Slipway operator is being scraped"
          runbook_url: docs/runbooks/alerts.md#slipwaydown
      - alert: SlipwayMachinesStalled
        expr: 'max(slipway_machines_stalled) > 0'
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} Machines need somebody to act"
          runbook_url: docs/runbooks/alerts.md#slipwaymachinesstalled
      - alert: SlipwayMachineSetStalled
        expr: 'max by (namespace, machine_set) (slipway_machineset_stalled) > 0'
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "MachineSet {{ $labels.namespace }}/{{ $labels.machine_set }} is stalled"
          runbook_url: docs/runbooks/alerts.md#slipwaymachinesetstalled
      - alert: SlipwayMachineSetShort
        expr: 'max by (namespace, machine_set) (slipway_machineset_ready) < 0.8 * max by (namespace, machine_set) (slipway_machineset_desired)'
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "MachineSet {{ $labels.namespace }}/{{ $labels.machine_set }} has under 80% of its machines ready"
          runbook_url: docs/runbooks/alerts.md#slipwaymachinesetshort
      - alert: SlipwayHostStalled
        expr: 'max by (namespace, host) (slipway_host_stalled) > 0'
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Host {{ $labels.namespace }}/{{ $labels.host }} is unreachable or unusable"
          runbook_url: docs/runbooks/alerts.md#slipwayhoststalled
      - alert: SlipwayDrainBlocked
        expr: 'max(slipway_drains_blocked) > 0'
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} drains have been blocked for an hour"
          runbook_url: docs/runbooks/alerts.md#slipwaydrainblocked
      - alert: SlipwayCloudRefusing
        expr: 'sum by (cloud, outcome) (rate(slipway_cloud_calls_total{outcome=~"credentials|quota|throttled|unknown_outcome"}[10m])) > 0'
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Calls to {{ $labels.cloud }} keep ending in {{ $labels.outcome }}"
          runbook_url: docs/runbooks/alerts.md#slipwaycloudrefusing
      - alert: SlipwayOrphans
        expr: 'max(slipway_orphans{kept="false"}) > 0'
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} instances have no Machine"
          runbook_url: docs/runbooks/alerts.md#slipwayorphans
      - alert: SlipwayHeld
        expr: 'max by (namespace, purpose) (slipway_held{purpose!="MovedAway"}) > 0'
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Nothing is scaled or repaired in {{ $labels.namespace }}, which is held for {{ $labels.purpose }}"
          runbook_url: docs/runbooks/alerts.md#slipwayheld
      - alert: SlipwayAtRisk
        expr: 'max by (namespace, kind, name, condition) (slipway_at_risk) > 0'
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has the condition {{ $labels.condition }}"
          runbook_url: docs/runbooks/alerts.md#slipwayatrisk
      - alert: SlipwayEtcdNotReady
        expr: 'max by (namespace, etcd_cluster) (slipway_etcd_ready) == 0'
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "etcd {{ $labels.namespace }}/{{ $labels.etcd_cluster }} has not been Ready for an hour"
          runbook_url: docs/runbooks/alerts.md#slipwayetcdnotready
      - alert: SlipwayEtcdQuorumLost
        expr: 'min by (namespace, etcd_cluster) (slipway_etcd_quorum_margin) < 0'
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "etcd {{ $labels.namespace }}/{{ $labels.etcd_cluster }} has lost quorum"
          runbook_url: docs/runbooks/alerts.md#slipwayetcdquorumlost
      - alert: SlipwayEtcdMemberDown
        expr: 'min by (namespace, etcd_cluster) (slipway_etcd_healthy_voters) < max by (namespace, etcd_cluster) (slipway_etcd_voters)'
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "etcd {{ $labels.namespace }}/{{ $labels.etcd_cluster }} has an unhealthy voter"
          runbook_url: docs/runbooks/alerts.md#slipwayetcdmemberdown
      - alert: SlipwayEtcdAlarm
        expr: 'max by (namespace, etcd_cluster) (slipway_etcd_alarms) > 0'
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "etcd {{ $labels.namespace }}/{{ $labels.etcd_cluster }} has raised an alarm"
          runbook_url: docs/runbooks/alerts.md#slipwayetcdalarm
      - alert: SlipwayEtcdBackupOld
        expr: 'min by (namespace, etcd_cluster) (slipway_etcd_backup_age_seconds) > 26 * 3600'
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "etcd {{ $labels.namespace }}/{{ $labels.etcd_cluster }} has no backup from the last day"
          runbook_url: docs/runbooks/alerts.md#slipwayetcdbackupold
      - alert: SlipwayEtcdCertificateExpiring
        expr: 'min by (namespace, etcd_cluster) ({__name__=~"slipway_etcd_(ca|client_certificate|member_certificate)_expiry_timestamp_seconds"}) - time() < 14 * 86400'
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "A certificate of etcd {{ $labels.namespace }}/{{ $labels.etcd_cluster }} expires within two weeks"
          runbook_url: docs/runbooks/alerts.md#slipwayetcdcertificateexpiring
      - alert: SlipwayClusterNotReady
        expr: 'max by (namespace, kubernetes_cluster) (slipway_cluster_ready) == 0'
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Cluster {{ $labels.namespace }}/{{ $labels.kubernetes_cluster }} has not been Ready for an hour"
          runbook_url: docs/runbooks/alerts.md#slipwayclusternotready
