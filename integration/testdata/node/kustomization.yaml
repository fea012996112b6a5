# The shipped manifests on a node that has no pod network and no registry.
resources: [../../../deploy/kubernetes]
configMapGenerator:
  - name: otelcol-gocrash-environment
    namespace: gocrash
    behavior: merge
    literals: ["GOCRASH_OTLP_ENDPOINT=http://127.0.0.1:3100/otlp"]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: otelcol-gocrash, namespace: gocrash}
      spec:
        template:
          spec:
            hostNetwork: true
            initContainers: [{name: open-storage, imagePullPolicy: Never}]
            containers: [{name: otelcol-gocrash, imagePullPolicy: Never}]
