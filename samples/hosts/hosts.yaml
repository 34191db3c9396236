# The servers. Slipway logs in only to one that shows its hostKey.
apiVersion: slipway.dev/v1alpha1
kind: Host
metadata:
  name: server-1
  labels: {cluster: prod}
spec:
  address: 10.0.1.11  # EDIT ADDRESS_1: the address of server 1
  ssh:
    user: admin  # EDIT USER: root, or a user who has sudo without a password
    hostKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB  # EDIT HOST_KEY_1: the line in /etc/ssh/ssh_host_ed25519_key.pub on server 1
---
apiVersion: slipway.dev/v1alpha1
kind: Host
metadata:
  name: server-2
  labels: {cluster: prod}
spec:
  address: 10.0.1.12  # EDIT ADDRESS_2: the address of server 2
  ssh:
    user: admin
    hostKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC  # EDIT HOST_KEY_2: the line in /etc/ssh/ssh_host_ed25519_key.pub on server 2
---
apiVersion: slipway.dev/v1alpha1
kind: Host
metadata:
  name: server-3
  labels: {cluster: prod}
spec:
  address: 10.0.1.13  # EDIT ADDRESS_3: the address of server 3
  ssh:
    user: admin
    hostKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMD  # EDIT HOST_KEY_3: the line in /etc/ssh/ssh_host_ed25519_key.pub on server 3
