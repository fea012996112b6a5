# Stands in for what the collector's Helm chart makes of its logsCollection preset.
receivers:
  file_log:
    include: [/var/log/pods/*/*/*.log]
    include_file_path: true
    include_file_name: false
    storage: file_storage
    operators: [{type: container}]
processors:
  memory_limiter: {check_interval: 5s, limit_percentage: 80, spike_limit_percentage: 25}
  batch: {}
exporters:
  debug: {}
extensions:
  file_storage: {directory: /var/lib/otelcol, create_directory: true}
service:
  extensions: [file_storage]
  pipelines:
    logs:
      receivers: [file_log]
      processors: [memory_limiter, batch]
      exporters: [debug]
