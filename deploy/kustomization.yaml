# The operator without Helm. docs/getting-started/install.md has the overlay that names your image and installation.
# crds/ is left out so that deleting or pruning this can never take the machines with it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac/00-account.yaml
  - rbac/05-own-kinds.yaml
  - rbac/10-watched-namespace.yaml
  - rbac/20-nodes.yaml
  - rbac/30-joining.yaml
  - rbac/40-users.yaml
  - policy/cascade-orphan.yaml
  - policy/deletion-protection.yaml
  - policy/home-cluster.yaml
  - operator/operator.yaml
