# Never commit this file. slipway create stores these Secrets in the cluster, and you can then move the file somewhere safe.
# To put a file on one line in base64, run: openssl base64 -A <FILE
apiVersion: v1
kind: Secret
metadata:
  name: incus
stringData:
  url: https://10.78.0.1:8443  # EDIT INCUS_URL: the server's URL, which both you and the instances must be able to reach
data:
  server.crt: dGhlIHNlcnZlcidzIGNlcnRpZmljYXRl  # EDIT SERVER_CERTIFICATE: the server's certificate, in base64
  tls.crt: dGhlIGNsaWVudCdzIGNlcnRpZmljYXRl  # EDIT CLIENT_CERTIFICATE: a client certificate that the server trusts, in base64
  tls.key: dGhlIGtleSBvZiB0aGUgY2xpZW50  # EDIT CLIENT_KEY: that certificate's private key, in base64
---
apiVersion: v1
kind: Secret
metadata:
  name: backup-store
stringData:
  AWS_ACCESS_KEY_ID: "example-access-key"  # EDIT S3_ACCESS_KEY: the bucket's access key
  AWS_SECRET_ACCESS_KEY: "example-secret-key"  # EDIT S3_SECRET_KEY: the bucket's secret key
