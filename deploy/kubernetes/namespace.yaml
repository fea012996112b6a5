apiVersion: v1
kind: Namespace
metadata:
  name: gocrash
  labels:
    pod-security.kubernetes.io/enforce: privileged # no other level allows a hostPath volume
