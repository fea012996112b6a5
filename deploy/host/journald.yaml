# A host's journal: records to any OTLP/HTTP store, metrics for Prometheus on port 8889.
# Needs a collector that holds the journald receiver: see docs/deployment.md.
receivers:
  # It reads the whole journal. A list of units would hide the kernel's word on an OOM kill.
  journald:
    start_at: end # on the first start only, so that old crashes page nobody
    all: true # or a message over 4 KiB arrives as null
    convert_message_bytes: true # or a coloured message arrives as a list of numbers
    storage: file_storage
    retry_on_failure: {enabled: true, initial_interval: 100ms, max_elapsed_time: 0s}
    operators:
      # The collector's own log: an error about a record would become the next record.
      - type: filter
        expr: body._SYSTEMD_UNIT == "otelcol-gocrash.service"
      # One name for a workload, in the metrics and in the log store alike.
      # USER_UNIT and UNIT name the unit that a message from systemd is about.
      - type: add
        field: resource["service.name"]
        value: EXPR(body.CONTAINER_NAME ?? body.USER_UNIT ?? body.UNIT ?? body._SYSTEMD_USER_UNIT ?? body._SYSTEMD_UNIT ?? body.SYSLOG_IDENTIFIER ?? "unknown")

processors:
  memory_limiter: {check_interval: 1s, limit_mib: 400}
  go_crash:
    storage: file_storage
    exits: true
    context_lines: 20
    release_field: version

connectors:
  go_crash:
    storage: file_storage
    per_bug: true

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
    endpoint: "[${env:GOCRASH_LISTEN:-localhost}]:${env:GOCRASH_METRICS_PORT:-8889}" # brackets suit IPv4 and IPv6

extensions:
  file_storage:
    directory: ${env:STATE_DIRECTORY:-/var/lib/otelcol-gocrash}
    create_directory: true

service:
  extensions: [file_storage]
  pipelines:
    logs:
      receivers: [journald]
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
                host: ${env:GOCRASH_LISTEN:-localhost}
                port: ${env:GOCRASH_TELEMETRY_PORT:-8888}
