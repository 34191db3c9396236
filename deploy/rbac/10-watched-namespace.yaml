# What the operator may do in a namespace that it watches.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-watched-namespace
rules:
  - apiGroups: [slipway.dev]
    resources: [nodeclasses]
    verbs: [get, list, watch]
  - apiGroups: [slipway.dev]
    resources: [machines]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [slipway.dev]
    resources: [machinesets]
    verbs: [get, list, watch, patch]
  - apiGroups: [slipway.dev]
    resources: [nodeclasses/status, machines/status, machinesets/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, delete]
  # A handoff is a Lease, and a Role that opens it and its reply to one token.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [create, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
# Repeat this binding for each namespace in --namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway
  namespace: default
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slipway-watched-namespace}
subjects:
  - {kind: ServiceAccount, name: slipway, namespace: slipway-system}
