# A node's pod logs, each container's to one Kafka partition, for gateway-kafka.yaml.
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
    poll_interval: 1s # each poll costs CPU; keep it well under the gateway's idle_timeout
    preserve_trailing_whitespaces: true # a long line may be cut after a space
    max_log_size: 512KiB # a line must fit a Kafka message
    storage: file_storage
    retry_on_failure: {enabled: true, initial_interval: 100ms, max_elapsed_time: 0s}
    operators:
      - type: container
        max_log_size: 512KiB
      # One name for a workload, in the metrics and in the log store alike.
      - type: copy
        from: resource["k8s.container.name"]
        to: resource["service.name"]

processors:
  memory_limiter: {check_interval: 1s, limit_percentage: 80, spike_limit_percentage: 20}

exporters:
  kafka:
    brokers: ["${env:KAFKA_BROKER:-localhost:9092}"]
    protocol_version: 3.9.0
    logs: {topic: otlp_logs}
    partition_logs_by_resource_attributes: true
    producer: {required_acks: -1, compression: zstd}
    retry_on_failure: {initial_interval: 100ms, max_elapsed_time: 0s} # never give up
    sending_queue:
      storage: file_storage
      num_consumers: 1 # more would reorder
      sizer: bytes
      queue_size: 268435456
      # max_size stays under Kafka's default of 1 MB a message.
      batch: {sizer: bytes, min_size: 262144, max_size: 900000, flush_timeout: 200ms}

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
      exporters: [kafka]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus: {host: "${env:POD_IP:-localhost}", port: 8888}
