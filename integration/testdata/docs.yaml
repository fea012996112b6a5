# What a piece of configuration in the docs may take for granted.
receivers:
  file_log: {include: [app.log]}
  otlp: {protocols: {grpc: {endpoint: "localhost:4317"}}}
processors:
  memory_limiter: {check_interval: 1s, limit_mib: 400}
  go_crash: {}
  batch: {}
connectors:
  go_crash: {}
exporters:
  debug: {}
  otlp_grpc: {endpoint: "localhost:4317"}
  otlp_http: {endpoint: "http://localhost:4318"}
  prometheus: {endpoint: "localhost:8889"}
extensions:
  file_storage: {directory: /var/lib/otelcol-gocrash, create_directory: true}
service:
  extensions: [file_storage]
  pipelines:
    logs:
      receivers: [file_log]
      processors: [go_crash]
      exporters: [debug]
    # Feeds the connector, whatever a piece makes of the pipeline above.
    logs/base:
      receivers: [otlp]
      exporters: [go_crash]
    metrics:
      receivers: [go_crash]
      exporters: [prometheus]
