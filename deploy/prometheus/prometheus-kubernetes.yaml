# The job for the DaemonSet of deploy/kubernetes. Each pod is a target: behind a service,
# scrapes would alternate between collectors and their counters would seem to jump.
rule_files: [rules.yaml, oom_rules.yaml]

scrape_configs:
  - job_name: gocrash
    # Shorter than the connector's flush_interval, so that a new series is seen at 0.
    scrape_interval: 15s
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [gocrash]}
    relabel_configs:
      - action: keep
        source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: crash-metrics|own-metrics
      - source_labels: [__meta_kubernetes_pod_node_name]
        target_label: node
