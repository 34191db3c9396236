# A cluster that exists already. Make its Secret first:
#   kubectl create secret generic edge-kubeconfig --from-file=value=edge.kubeconfig
apiVersion: slipway.dev/v1alpha1
kind: Cluster
metadata:
  name: edge
spec:
  kubeconfigSecretName: edge-kubeconfig
