# Three etcd members, one in each zone, on the quickstart's NodeClass. Try: ./dev etcdctl main member list -w table
apiVersion: slipway.dev/v1alpha1
kind: EtcdCluster
metadata:
  name: main
spec:
  replicas: 3
  version: 3.5.16
  template:
    spec: {nodeClassName: lab}
  backup: # The lab has this bucket. Try: ./dev slipway backup list s3://backups/main/
    schedule: "0 * * * *"
    keep: 48
    s3: {bucket: backups, prefix: main/}
    # keyRecipients: [age1...] # From age-keygen -o key.txt. Encrypts the backups, and stores the CA in them.
