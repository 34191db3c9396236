# Never commit this file. slipway create stores these Secrets in the cluster, and you can then move the file somewhere safe.
# To put a file on one line in base64, run: openssl base64 -A <FILE
apiVersion: v1
kind: Secret
metadata:
  name: ssh
type: kubernetes.io/ssh-auth
data:
  ssh-privatekey: dGhlIHByaXZhdGUga2V5IG9mIFNsaXB3YXk=  # EDIT SSH_KEY: a private key that the servers accept, with no passphrase, in base64
---
apiVersion: v1
kind: Secret
metadata:
  name: backup-store
stringData:
  AWS_ACCESS_KEY_ID: "example-access-key"  # EDIT S3_ACCESS_KEY: the bucket's access key
  AWS_SECRET_ACCESS_KEY: "example-secret-key"  # EDIT S3_SECRET_KEY: the bucket's secret key
