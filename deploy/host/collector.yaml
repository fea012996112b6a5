# Log files on a host: records to any OTLP/HTTP store, metrics for Prometheus on port 8889.
receivers:
  file_log:
    include: ["${env:GOCRASH_LOGS:-/var/log/apps/*.log}"]
    start_at: end # on the first start only, so that old crashes page nobody
    include_file_path: true
    include_file_record_offset: true # tells a line that is read again after a restart
    preserve_leading_whitespaces: true # keep the stacks' tabs
    storage: file_storage
    retry_on_failure: {enabled: true, initial_interval: 100ms, max_elapsed_time: 0s}
    operators:
      # checkout.log is the service "checkout", in the metrics and in the log store alike.
      - type: add
        field: resource["service.name"]
        value: EXPR(trimSuffix(attributes["log.file.name"], ".log"))
  go_crash/live: # finds leaks and hangs in programs that serve pprof
    targets: ${env:GOCRASH_TARGETS:-[]} # such as [{endpoint: "http://localhost:6060", service_name: checkout}]

processors:
  memory_limiter: {check_interval: 1s, limit_mib: 400}
  go_crash:
    storage: file_storage
    exits: true
    context_lines: 20
    release_field: service.version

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
    endpoint: "[${env:GOCRASH_LISTEN:-localhost}]:${env:GOCRASH_METRICS_PORT:-8889}" # brackets suit IPv4 and IPv6

extensions:
  file_storage:
    directory: ${env:STATE_DIRECTORY:-/var/lib/otelcol-gocrash}
    create_directory: true

service:
  extensions: [file_storage]
  pipelines:
    logs:
      receivers: [file_log, go_crash/live]
      processors: [memory_limiter, go_crash]
      exporters: [otlp_http, go_crash]
    metrics:
      receivers: [go_crash, go_crash/live]
      exporters: [prometheus]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: ${env:GOCRASH_LISTEN:-localhost}
                port: ${env:GOCRASH_TELEMETRY_PORT:-8888}
