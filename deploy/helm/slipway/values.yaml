# Required. Tagged on every instance: unique in its cloud accounts, and never changed.
installation: ""

# Required. The only namespaces that the operator acts in. They must exist, and whoever can write in one is an administrator.
namespaces: []

image:
  # Required. No image is published; docs/getting-started/install.md shows how to build one.
  repository: ""
  # Empty: the chart's appVersion.
  tag: ""
  # Such as sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in the release's namespace.
  pullSecrets: []

# For a cluster that Slipway built and that manages itself; see docs/tasks/self-managed.md. The operator then runs on the
# host network of every control-plane machine, and replicas, nodeSelector, tolerations and affinity are not used.
selfManaged: false

# Only with selfManaged.
host:
  # For /healthz, /readyz and /metrics.
  port: 10280
  # Serves that port on every address of the machine, without authentication, and not only on loopback.
  # serviceMonitor.enabled does so too.
  exposeMetrics: false

# One leads and the others stand by.
replicas: 2

# More flags for `slipway run`, such as --log-format=json.
extraArgs: []

# As in a container. For a region, a proxy, or cloud credentials from a Secret.
env: []
envFrom: []
volumeMounts: []
volumes: []

serviceAccount:
  # For workload identity, such as eks.amazonaws.com/role-arn.
  annotations: {}

podAnnotations: {}
podLabels: {}

# The heap may grow to half of the memory limit. A CPU limit would slow the start and the Lease's renewal.
resources:
  requests: {cpu: 100m, memory: 512Mi}
  limits: {memory: 512Mi}

# The operator repairs workers, so it had better not depend on them.
priorityClassName: system-cluster-critical
nodeSelector: {}
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        preference:
          matchExpressions:
            - {key: node-role.kubernetes.io/control-plane, operator: Exists}

serviceMonitor:
  # Needs the Prometheus operator's CRDs.
  enabled: false
  interval: 30s
  # Those that your Prometheus selects ServiceMonitors by.
  labels: {}
