# Flux applies machines/prod, and waits until Slipway reports it Ready.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: machines
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./machines/prod
  interval: 10m
  prune: true
  wait: true
  timeout: 1h
