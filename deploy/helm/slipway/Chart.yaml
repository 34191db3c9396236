apiVersion: v2
name: slipway
description: A Kubernetes operator that turns YAML into running machines.
type: application
version: 0.1.0
appVersion: 0.1.0-SNAPSHOT
kubeVersion: ">=1.30.0-0"
