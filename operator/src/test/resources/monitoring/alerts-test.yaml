# For promtool. Each alert is quiet at 55 minutes, and fires at 150.
rule_files: [../../../../../deploy/monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'slipway_clock_skew_seconds', values: 0x59}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayDown}
      - eval_time: 150m
        alertname: SlipwayDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Slipway operator is being scraped
              runbook_url: docs/runbooks/alerts.md#slipwaydown
  - interval: 1m
    input_series:
      - {series: 'slipway_machines_stalled', values: 0x59 2x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayMachinesStalled}
      - eval_time: 150m
        alertname: SlipwayMachinesStalled
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 2 Machines need somebody to act
              runbook_url: docs/runbooks/alerts.md#slipwaymachinesstalled
  - interval: 1m
    input_series:
      - {series: 'slipway_machineset_stalled{namespace="machines", machine_set="workers"}', values: 0x59 1x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayMachineSetStalled}
      - eval_time: 150m
        alertname: SlipwayMachineSetStalled
        exp_alerts:
          - exp_labels: {severity: warning, namespace: machines, machine_set: workers}
            exp_annotations:
              summary: MachineSet machines/workers is stalled
              runbook_url: docs/runbooks/alerts.md#slipwaymachinesetstalled
  - interval: 1m
    input_series:
      - {series: 'slipway_machineset_desired{namespace="machines", machine_set="workers"}', values: 10x180}
      - {series: 'slipway_machineset_ready{namespace="machines", machine_set="workers"}', values: 8x59 7x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayMachineSetShort}
      - eval_time: 150m
        alertname: SlipwayMachineSetShort
        exp_alerts:
          - exp_labels: {severity: critical, namespace: machines, machine_set: workers}
            exp_annotations:
              summary: MachineSet machines/workers has under 80% of its machines ready
              runbook_url: docs/runbooks/alerts.md#slipwaymachinesetshort
  - interval: 1m
    input_series:
      - {series: 'slipway_drains_blocked', values: 1x30 0x28 1x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayDrainBlocked}
      - eval_time: 150m
        alertname: SlipwayDrainBlocked
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 1 drains have been blocked for an hour
              runbook_url: docs/runbooks/alerts.md#slipwaydrainblocked
  - interval: 1m
    input_series:
      - {series: 'slipway_cloud_calls_total{cloud="aws", outcome="capacity"}', values: 0+1x180}
      - {series: 'slipway_cloud_calls_total{cloud="aws", outcome="credentials"}', values: 0x59 1+1x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayCloudRefusing}
      - eval_time: 150m
        alertname: SlipwayCloudRefusing
        exp_alerts:
          - exp_labels: {severity: warning, cloud: aws, outcome: credentials}
            exp_annotations:
              summary: Calls to aws keep ending in credentials
              runbook_url: docs/runbooks/alerts.md#slipwaycloudrefusing
  - interval: 1m
    input_series:
      - {series: 'slipway_orphans{kept="false"}', values: 0x59 3x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayOrphans}
      - eval_time: 150m
        alertname: SlipwayOrphans
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 3 instances have no Machine
              runbook_url: docs/runbooks/alerts.md#slipwayorphans
  - interval: 1m
    input_series:
      - {series: 'slipway_held{namespace="machines", purpose="MovingOut"}', values: 0x59 1x120}
      - {series: 'slipway_held{namespace="former", purpose="MovedAway"}', values: 1x180}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayHeld}
      - eval_time: 150m
        alertname: SlipwayHeld
        exp_alerts:
          - exp_labels: {severity: warning, namespace: machines, purpose: MovingOut}
            exp_annotations:
              summary: Nothing is scaled or repaired in machines, which is held for MovingOut
              runbook_url: docs/runbooks/alerts.md#slipwayheld
  - interval: 1m
    input_series:
      - {series: 'slipway_etcd_quorum_margin{namespace="machines", etcd_cluster="main"}', values: 0x59 -1x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayEtcdQuorumLost}
      - eval_time: 150m
        alertname: SlipwayEtcdQuorumLost
        exp_alerts:
          - exp_labels: {severity: critical, namespace: machines, etcd_cluster: main}
            exp_annotations:
              summary: etcd machines/main has lost quorum
              runbook_url: docs/runbooks/alerts.md#slipwayetcdquorumlost
  - interval: 1m
    input_series:
      - {series: 'slipway_etcd_voters{namespace="machines", etcd_cluster="main"}', values: 3x180}
      - {series: 'slipway_etcd_healthy_voters{namespace="machines", etcd_cluster="main"}', values: 3x59 2x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayEtcdMemberDown}
      - eval_time: 150m
        alertname: SlipwayEtcdMemberDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: machines, etcd_cluster: main}
            exp_annotations:
              summary: etcd machines/main has an unhealthy voter
              runbook_url: docs/runbooks/alerts.md#slipwayetcdmemberdown
  - interval: 1m
    input_series:
      - {series: 'slipway_etcd_alarms{namespace="machines", etcd_cluster="main"}', values: 0x59 1x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayEtcdAlarm}
      - eval_time: 150m
        alertname: SlipwayEtcdAlarm
        exp_alerts:
          - exp_labels: {severity: critical, namespace: machines, etcd_cluster: main}
            exp_annotations:
              summary: etcd machines/main has raised an alarm
              runbook_url: docs/runbooks/alerts.md#slipwayetcdalarm
  - interval: 1m
    input_series:
      - {series: 'slipway_etcd_backup_age_seconds{namespace="machines", etcd_cluster="main"}', values: 90000+60x180}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayEtcdBackupOld}
      - eval_time: 150m
        alertname: SlipwayEtcdBackupOld
        exp_alerts:
          - exp_labels: {severity: critical, namespace: machines, etcd_cluster: main}
            exp_annotations:
              summary: etcd machines/main has no backup from the last day
              runbook_url: docs/runbooks/alerts.md#slipwayetcdbackupold
  - interval: 1m
    input_series:
      - {series: 'slipway_etcd_ca_expiry_timestamp_seconds{namespace="machines", etcd_cluster="main"}', values: 99999999x180}
      - {series: 'slipway_etcd_member_certificate_expiry_timestamp_seconds{namespace="machines", etcd_cluster="main", member="main-0"}', values: 1213200x180}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayEtcdCertificateExpiring}
      - eval_time: 150m
        alertname: SlipwayEtcdCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning, namespace: machines, etcd_cluster: main}
            exp_annotations:
              summary: A certificate of etcd machines/main expires within two weeks
              runbook_url: docs/runbooks/alerts.md#slipwayetcdcertificateexpiring
  - interval: 1m
    input_series:
      - {series: 'slipway_cluster_ready{namespace="machines", kubernetes_cluster="prod"}', values: 1x10 0x120}
    alert_rule_test:
      - {eval_time: 65m, alertname: SlipwayClusterNotReady}
      - eval_time: 80m
        alertname: SlipwayClusterNotReady
        exp_alerts:
          - exp_labels: {severity: warning, namespace: machines, kubernetes_cluster: prod}
            exp_annotations:
              summary: Cluster machines/prod has not been Ready for an hour
              runbook_url: docs/runbooks/alerts.md#slipwayclusternotready
  - interval: 1m
    input_series:
      - {series: 'slipway_at_risk{namespace="machines", kind="Cluster", name="prod", condition="CAExpiring"}', values: _x59 1x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayAtRisk}
      - eval_time: 150m
        alertname: SlipwayAtRisk
        exp_alerts:
          - exp_labels: {severity: warning, namespace: machines, kind: Cluster, name: prod, condition: CAExpiring}
            exp_annotations:
              summary: Cluster machines/prod has the condition CAExpiring
              runbook_url: docs/runbooks/alerts.md#slipwayatrisk
  - interval: 1m
    input_series:
      - {series: 'slipway_etcd_ready{namespace="machines", etcd_cluster="main"}', values: 1x59 0x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayEtcdNotReady}
      - eval_time: 150m
        alertname: SlipwayEtcdNotReady
        exp_alerts:
          - exp_labels: {severity: warning, namespace: machines, etcd_cluster: main}
            exp_annotations:
              summary: etcd machines/main has not been Ready for an hour
              runbook_url: docs/runbooks/alerts.md#slipwayetcdnotready
  - interval: 1m
    input_series:
      - {series: 'slipway_host_stalled{namespace="machines", host="rack1-07"}', values: 0x59 1x120}
    alert_rule_test:
      - {eval_time: 55m, alertname: SlipwayHostStalled}
      - eval_time: 150m
        alertname: SlipwayHostStalled
        exp_alerts:
          - exp_labels: {severity: warning, namespace: machines, host: rack1-07}
            exp_annotations:
              summary: Host machines/rack1-07 is unreachable or unusable
              runbook_url: docs/runbooks/alerts.md#slipwayhoststalled
