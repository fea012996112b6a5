# GKE admits a pod of the class system-node-critical only in a namespace that has a quota for that class.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: otelcol-gocrash
spec:
  hard:
    pods: "100000" # one for each node, so more than any cluster needs
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [system-node-critical]}
