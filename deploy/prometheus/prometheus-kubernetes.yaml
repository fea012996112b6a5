# The job for deploy/kubernetes and deploy/helm. Each pod is a target: behind a service,
# scrapes would alternate between collectors and their counters would seem to jump.
rule_files: [rules.yaml, oom_rules.yaml]

scrape_configs:
  - job_name: gocrash
    # Shorter than the connector's flush_interval, so that a new series is seen at 0.
    scrape_interval: 15s
    honor_labels: true # a collector names its series itself, so that they outlive its address
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [gocrash]}
    relabel_configs:
      - action: keep
        source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: crash-metrics|own-metrics|metrics # the last is the Helm chart's
      - source_labels: [__meta_kubernetes_pod_node_name]
        target_label: node
