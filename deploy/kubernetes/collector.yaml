# A node's pod logs: records to any OTLP/HTTP store, metrics for Prometheus on port 8889.
receivers:
  file_log:
    include: ["${env:GOCRASH_POD_LOGS:-/var/log/pods}/*/*/*.log*"]
    # The collector's own log: an error about a record would become the next record.
    exclude: ["${env:GOCRASH_POD_LOGS:-/var/log/pods}/${env:POD_NAMESPACE:-gocrash}_*/otelcol-gocrash/*"]
    # A file may rotate while the collector is down. Its rest must be read before the new file,
    # so files are read one at a time, the oldest first.
    max_concurrent_files: 2
    compression: auto
    ordering_criteria:
      regex: '\.(?P<age>\d{8}-\d{6}(?:\.gz)?|log)$'
      sort_by: [{sort_type: alphabetical, regex_key: age, ascending: true}]
      top_n: 0 # all
    poll_interval: 200ms # a longer one misses the last lines of a pod that is deleted
    start_at: end # on a node's first start only, so that old crashes page nobody
    include_file_path: true
    include_file_name: false
    preserve_trailing_whitespaces: true # a long line may be cut after a space
    storage: file_storage
    retry_on_failure: {enabled: true, initial_interval: 100ms, max_elapsed_time: 0s}
    operators:
      # A rotated file's lines keep its first name, so that a line which the rotation cut is joined.
      - type: add
        if: not (attributes["log.file.path"] endsWith ".log")
        field: attributes["log.file.path"]
        value: EXPR(let path = attributes["log.file.path"]; path[:lastIndexOf(path, ".log")] + ".log")
      - type: container
      # The workload is the pod's name without what its controller added: a deployment's template
      # hash, a job's time or index, the five random characters, or a stateful set's ordinal.
      - type: regex_parser
        parse_from: resource["k8s.pod.name"]
        parse_to: resource
        regex: '^(?P<workload>.+?)(?:-[0-9a-f]{6,10}(?:-\d+)?-[0-9a-z]{5}|(?:-\d+-|-[0-9bcdf]*)?[bcdfghj-np-tv-xz24-9]{5}|-\d+)?$'
        cache: {size: 1024}
      - {type: move, from: resource.workload, to: 'resource["service.name"]'}

processors:
  memory_limiter: {check_interval: 1s, limit_percentage: 80, spike_limit_percentage: 20}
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
              prometheus:
                host: ${env:POD_IP:-localhost}
                port: ${env:GOCRASH_TELEMETRY_PORT:-8888}
