# A whole configuration for one host. With a Prometheus of your own, take the job and the rule files.
global:
  evaluation_interval: 15s

rule_files: [rules.yaml, oom_rules.yaml]

alerting:
  alertmanagers:
    - static_configs: [{targets: ["localhost:9093"]}]

scrape_configs:
  - job_name: gocrash
    # Shorter than the connector's flush_interval, so that a new series is seen at 0.
    scrape_interval: 15s
    honor_labels: true # a collector names its series itself, so that they outlive its address
    static_configs:
      - targets:
          - localhost:8889 # crash metrics
          - localhost:8888 # the collector's own
