# A gateway that shares the partitions written by agent-kafka.yaml with its peers.
# Needs bin/otelcol-gocrash-scale (`make build-scale`).
receivers:
  kafka:
    brokers: ["${env:KAFKA_BROKER:-localhost:9092}"]
    protocol_version: 3.9.0
    logs: {topics: [otlp_logs]}
    group_id: gocrash
    initial_offset: earliest
    # An offset moves only past what was accepted, or can never be.
    message_marking: {after: true, on_error: false, on_permanent_error: true}
    error_backoff: {enabled: true, initial_interval: 100ms, max_interval: 5s, multiplier: 2, max_elapsed_time: 0s}

processors:
  memory_limiter: {check_interval: 1s, limit_percentage: 80, spike_limit_percentage: 20}
  go_crash:
    storage: file_storage
    exits: true
    context_lines: 20
    release_field: service.version
    idle_timeout: 10s # the network may pause in the middle of a dump

connectors:
  go_crash:
    storage: file_storage
    per_bug: true

exporters:
  otlp_http:
    endpoint: ${env:GOCRASH_OTLP_ENDPOINT:-http://localhost:4318}
    headers:
      X-Scope-OrgID: ${env:LOKI_TENANT:-fake} # Loki refuses every line without it; other stores ignore it
    retry_on_failure: {max_elapsed_time: 0s} # never give up
    # While the store is away, records wait on disk and crashes are still counted.
    sending_queue:
      storage: file_storage
      num_consumers: 1 # more would reorder
      sizer: bytes
      queue_size: 268435456
      batch: {sizer: bytes, min_size: 262144, max_size: 2097152, flush_timeout: 1s}
  prometheus:
    endpoint: "[${env:POD_IP:-localhost}]:${env:GOCRASH_METRICS_PORT:-8889}" # brackets suit IPv4 and IPv6

extensions:
  file_storage:
    directory: ${env:STATE_DIRECTORY:-/var/lib/otelcol-gocrash}
    create_directory: true
  health_check:
    endpoint: "[${env:POD_IP:-localhost}]:${env:GOCRASH_HEALTH_PORT:-13133}"

service:
  extensions: [file_storage, health_check]
  pipelines:
    logs:
      receivers: [kafka]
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
              prometheus:
                host: ${env:POD_IP:-localhost}
                port: ${env:GOCRASH_TELEMETRY_PORT:-8888}
