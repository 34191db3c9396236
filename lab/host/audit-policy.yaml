# One line for each of the operator's requests, written when the request ends.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  - level: Metadata
    users: ["system:serviceaccount:slipway-system:slipway"]
  - level: None
