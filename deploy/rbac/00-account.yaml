apiVersion: v1
kind: Namespace
metadata:
  name: slipway-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: slipway
  namespace: slipway-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slipway-leader-election
  namespace: slipway-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway-leader-election
  namespace: slipway-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: slipway-leader-election}
subjects:
  - {kind: ServiceAccount, name: slipway, namespace: slipway-system}
