# What to add to your values for the chart open-telemetry/opentelemetry-collector (0.170.1 or later).
mode: daemonset

# Your own build of the collector, with gocrash added: see docs/installation.md.
image:
  repository: otelcol-gocrash
  tag: 0.1.0
command:
  name: otelcol-gocrash
  extraArgs:
    - --feature-gates=stanza.synchronousLogEmitter # or file_log reorders lines

presets:
  logsCollection:
    enabled: true
    storeCheckpoints: true # defines file_storage
  kubernetesAttributes:
    enabled: true # the chart puts it first in every pipeline

ports:
  crash-metrics: {enabled: true, containerPort: 8889, servicePort: 8889, protocol: TCP}
  metrics: {enabled: true} # the collector's own, for the alerts on delivery

config:
  receivers:
    file_log:
      retry_on_failure: {enabled: true, initial_interval: 100ms, max_elapsed_time: 0s}
  processors:
    go_crash:
      storage: file_storage
  connectors:
    go_crash: {}
  exporters:
    prometheus/go_crash:
      endpoint: ${env:MY_POD_IP}:8889
  service:
    pipelines:
      # Helm replaces a list whole: merge these two with yours.
      logs:
        processors: [memory_limiter, go_crash, batch] # redaction, filters and sampling after go_crash
        exporters: [debug, go_crash] # your exporters in place of debug
      metrics/go_crash:
        receivers: [go_crash]
        exporters: [prometheus/go_crash]
