# The environment of the operator's pods. It selects the control plane's identity, and holds no secret, so you can commit it.
apiVersion: v1
kind: Secret
metadata:
  name: slipway-env
  namespace: slipway-system
stringData:
  AZURE_TOKEN_CREDENTIALS: ManagedIdentityCredential
  AZURE_CLIENT_ID: 66666666-7777-8888-9999-000000000000  # EDIT CLIENT_ID: the client ID of the control plane's managed identity
