# Refuses to delete a Cluster from inside itself. Without this the deletion is accepted and then held, which is as safe,
# but it has to be undone by hand.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slipway-home-cluster
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [slipway.dev], apiVersions: ["*"], resources: [clusters], operations: [DELETE]}
  validations:
    # Orphaning touches no machine. Nor does deleting the object without its finalizer, as `slipway move` does.
    - expression: >-
        !oldObject.?status.?home.orValue(false)
        || !('slipway.dev/cluster' in oldObject.metadata.?finalizers.orValue([]))
        || oldObject.metadata.?annotations[?'slipway.dev/orphan'].orValue('false').lowerAscii() != 'false'
        || request.?options.?propagationPolicy.orValue('') == 'Orphan'
        || has(namespaceObject.metadata.deletionTimestamp)
      message: >-
        this is the cluster that you are talking to, and it manages itself: run slipway destroy to take it down,
        or slipway move to hand it to another cluster
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slipway-home-cluster
spec:
  policyName: slipway-home-cluster
  validationActions: [Deny]
---
# Deleting a namespace or a CRD deletes what is in it, and cannot be undone. The operator's Secrets are missed only
# when its next pod starts. `slipway create` labels Slipway's own.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slipway-home-parts
spec:
  matchConstraints:
    objectSelector:
      matchLabels: {slipway.dev/home: "true"}
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], resources: [namespaces, secrets], operations: [DELETE]}
      - {apiGroups: [apiextensions.k8s.io], apiVersions: ["*"], resources: [customresourcedefinitions], operations: [DELETE]}
  validations:
    # A namespace whose own label was removed takes its Secrets with it.
    - expression: request.kind.kind == 'Secret' && has(namespaceObject.metadata.deletionTimestamp)
      message: >-
        this cluster needs it to manage itself: run slipway destroy to take the cluster down, or remove the label
        slipway.dev/home if you are sure
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slipway-home-parts
spec:
  policyName: slipway-home-parts
  validationActions: [Deny]
