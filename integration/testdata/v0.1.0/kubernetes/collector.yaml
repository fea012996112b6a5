# A node's pod logs: records to any OTLP/HTTP store, metrics for Prometheus on port 8889.
# Run with --feature-gates=stanza.synchronousLogEmitter, or file_log reorders lines.
receivers:
  file_log:
    include: [/var/log/pods/*/*/*.log]
    # The collector's own log: an error about a record would become the next record.
    exclude: ["/var/log/pods/${env:POD_NAMESPACE:-gocrash}_*/otelcol-gocrash/*.log"]
    start_at: end # on a node's first start only, so that old crashes page nobody
    include_file_path: true
    include_file_name: false
    poll_interval: 500ms # each poll costs CPU; keep it well under idle_timeout
    preserve_trailing_whitespaces: true # a long line may be cut after a space
    storage: file_storage
    retry_on_failure: {enabled: true, initial_interval: 100ms, max_elapsed_time: 0s}
    operators:
      - type: container
      # One name for a workload, in the metrics and in the log store alike.
      - type: copy
        from: resource["k8s.container.name"]
        to: resource["service.name"]

processors:
  memory_limiter: {check_interval: 1s, limit_percentage: 80, spike_limit_percentage: 20}
  go_crash:
    storage: file_storage

connectors:
  go_crash: {}

exporters:
  otlp_http:
    endpoint: ${env:GOCRASH_OTLP_ENDPOINT:-http://localhost:4318}
    retry_on_failure: {max_elapsed_time: 0s} # never give up
    # While the store is away, records wait on disk and crashes are still counted.
    sending_queue:
      storage: file_storage
      num_consumers: 1 # more would reorder
      sizer: bytes
      queue_size: 268435456
      batch: {sizer: bytes, min_size: 262144, max_size: 2097152, flush_timeout: 1s}
  prometheus:
    endpoint: ${env:POD_IP:-localhost}:8889

extensions:
  file_storage:
    directory: /var/lib/otelcol-gocrash
    create_directory: true
  health_check:
    endpoint: ${env:POD_IP:-localhost}:13133

service:
  extensions: [file_storage, health_check]
  pipelines:
    logs:
      receivers: [file_log]
      processors: [memory_limiter, go_crash]
      exporters: [otlp_http, go_crash]
    metrics:
      receivers: [go_crash]
      exporters: [prometheus]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus: {host: "${env:POD_IP:-localhost}", port: 8888}
