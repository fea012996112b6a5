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
      # One name for a workload, in the metrics and in the log store alike. It is the service that wrote
      # a line, or that systemd speaks of, without its instance: shop@1.service is shop@.service. Scopes,
      # mounts and transient services have a new name each time, so their lines go by the program's.
      # A container goes by its own name, unless it has a service to itself.
      - type: add
        field: resource["service.name"]
        value: >-
          EXPR(
          let converted = type(body) != "map";
          let fields = converted ? attributes : body;
          let prefix = converted ? "journald." : "";
          let container = fields[prefix + "CONTAINER_NAME"];
          let unit = fields[prefix + "USER_UNIT"] ?? fields[prefix + "UNIT"] ??
          fields[prefix + "_SYSTEMD_USER_UNIT"] ?? fields[prefix + "_SYSTEMD_UNIT"] ?? "";
          let lasting = unit endsWith ".service" && not (unit matches "^run-[a-z][0-9a-f]+[.-]|^[0-9a-f]{64}");
          let shared = container != nil && unit matches "^(docker|podman|containerd|crio|snap[.]docker[.]dockerd)[.]service";
          lasting && !shared ? (unit contains "@" ? split(unit, "@")[0] + "@.service" : unit) :
          (container ?? fields[converted ? "syslog.identifier" : "SYSLOG_IDENTIFIER"] ?? "unknown"))
      # The collector's own log: an error about a record would become the next record.
      - type: filter
        expr: '(type(body) == "map" ? body._SYSTEMD_UNIT : attributes["journald._SYSTEMD_UNIT"]) == "otelcol-gocrash.service"'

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
