apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: gocrash
resources:
  - namespace.yaml
  - quota.yaml
  - daemonset.yaml
configMapGenerator:
  - name: otelcol-gocrash
    files: [collector.yaml]
  - name: otelcol-gocrash-environment
    literals:
      - GOCRASH_OTLP_ENDPOINT=http://loki-gateway.loki.svc/otlp
images:
  - name: otelcol-gocrash
    newTag: 0.2.0
