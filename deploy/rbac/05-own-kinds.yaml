# Slipway's own kinds, and nothing else. This is bound cluster-wide because deleting a namespace deletes its RoleBindings
# first, and the Machines there must still be terminated and released. The operator watches only --namespaces.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slipway-own-kinds
rules:
  - apiGroups: [slipway.dev]
    resources: ["*"]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: slipway-own-kinds
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slipway-own-kinds}
subjects:
  - {kind: ServiceAccount, name: slipway, namespace: slipway-system}
