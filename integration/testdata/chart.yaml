# Stands in for the collector's Helm chart: its default configuration, with what the presets
# logsCollection and storeCheckpoints add.
receivers:
  file_log:
    include: [/var/log/pods/*/*/*.log]
    start_at: end
    include_file_path: true
    include_file_name: false
    storage: file_storage
    retry_on_failure: {enabled: true}
    operators: [{type: container, max_log_size: 102400}]
  otlp:
    protocols:
      grpc: {endpoint: "${env:MY_POD_IP}:4317"}
      http: {endpoint: "${env:MY_POD_IP}:4318"}
  jaeger: {protocols: {grpc: {endpoint: "${env:MY_POD_IP}:14250"}}}
  prometheus: {config: {scrape_configs: [{job_name: opentelemetry-collector}]}}
  zipkin: {endpoint: "${env:MY_POD_IP}:9411"}
processors:
  memory_limiter: {check_interval: 5s, limit_percentage: 80, spike_limit_percentage: 25}
  batch: {}
exporters:
  debug: {}
extensions:
  health_check: {endpoint: "${env:MY_POD_IP}:13133"}
  file_storage: {directory: /var/lib/otelcol}
service:
  extensions: [health_check, file_storage]
  pipelines:
    logs: {receivers: [otlp, file_log], processors: [memory_limiter, batch], exporters: [debug]}
    metrics: {receivers: [otlp, prometheus], processors: [memory_limiter, batch], exporters: [debug]}
    traces: {receivers: [otlp, jaeger, zipkin], processors: [memory_limiter, batch], exporters: [debug]}
  telemetry:
    metrics:
      readers: [{pull: {exporter: {prometheus: {host: "${env:MY_POD_IP}", port: 8888}}}}]
