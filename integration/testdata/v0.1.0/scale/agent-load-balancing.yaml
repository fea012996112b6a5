# A node's pod logs, each container's to one of the gateways of gateway-otlp.yaml.
# Needs bin/otelcol-gocrash-scale (`make build-scale`).
# Run with --feature-gates=stanza.synchronousLogEmitter, or file_log reorders lines.
receivers:
  file_log:
    include: [/var/log/pods/*/*/*.log]
    # The collector's own log: an error about a record would become the next record.
    exclude: ["/var/log/pods/${env:POD_NAMESPACE:-gocrash}_*/otelcol-gocrash/*.log"]
    start_at: end # on a node's first start only, so that old crashes page nobody
    include_file_path: true
    include_file_name: false
    preserve_trailing_whitespaces: true # a long line may be cut after a space
    poll_interval: 1s # a request for each file and poll: fewer and larger ones cost the gateway less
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

exporters:
  # Neither level queues or retries: file_log sends a file's next batch when the last is accepted.
  # That keeps the order, and a refused batch is routed again, among the gateways that are left.
  load_balancing:
    routing_key: resource
    sending_queue: {enabled: false}
    retry_on_failure: {enabled: false}
    protocol:
      otlp:
        sending_queue: {enabled: false}
        retry_on_failure: {enabled: false}
        timeout: 30s # a batch that times out may arrive twice
        compression: snappy # gzip is dear on small requests
        tls: {insecure: true}
    resolver:
      dns:
        hostname: ${env:GOCRASH_GATEWAYS:-gocrash-gateway.gocrash.svc.cluster.local} # a headless service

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
      processors: [memory_limiter]
      exporters: [load_balancing]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus: {host: "${env:POD_IP:-localhost}", port: 8888}
