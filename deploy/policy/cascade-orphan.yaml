# `kubectl delete --cascade=orphan` leaves only the finalizer "orphan", which the garbage collector removes within
# moments. This makes the collector wait until the operator has stored that request, even if the operator is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slipway-cascade-orphan
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [slipway.dev], apiVersions: ["*"], resources: [machines], operations: [UPDATE]}
  validations:
    - expression: >-
        !has(oldObject.metadata.deletionTimestamp)
        || !('orphan' in oldObject.metadata.?finalizers.orValue([]))
        || 'orphan' in object.metadata.?finalizers.orValue([])
        || !('slipway.dev/machine' in object.metadata.?finalizers.orValue([]))
        || object.metadata.?annotations[?'slipway.dev/orphan'].orValue('false').lowerAscii() != 'false'
      message: >-
        the Machine was deleted with --cascade=orphan, so its finalizer "orphan" stays until it has the annotation
        slipway.dev/orphan
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slipway-cascade-orphan
spec:
  policyName: slipway-cascade-orphan
  validationActions: [Deny]
