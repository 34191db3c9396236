# Refuses to delete a protected MachineSet. Without this the deletion is accepted and then held, which is as safe, but
# the pool is neither scaled nor repaired until somebody orphans it and applies it again.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slipway-deletion-protection
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [slipway.dev], apiVersions: ["*"], resources: [machinesets], operations: [DELETE]}
  validations:
    # A namespace that is being deleted takes the Machines with it. Only a set that is marked too knows to hold them.
    - expression: >-
        !oldObject.spec.?deletionProtection.orValue(false)
        || oldObject.metadata.?annotations[?'slipway.dev/orphan'].orValue('false') != 'false'
        || has(namespaceObject.metadata.deletionTimestamp)
      message: >-
        spec.deletionProtection is on: set it to false to delete the machines, or annotate the MachineSet with
        slipway.dev/orphan to leave them running
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slipway-deletion-protection
spec:
  policyName: slipway-deletion-protection
  validationActions: [Deny]
