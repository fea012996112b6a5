# Values for the chart open-telemetry/opentelemetry-collector (0.170.1 or later). They work as they
# are with the image of `make dist`. docs/deployment.md says how to merge them with yours.
mode: daemonset

image:
  repository: otelcol-gocrash
  tag: 0.2.0
command:
  name: otelcol-gocrash

resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 512Mi} # memory_limiter takes a share of it
# The chart's own GOMEMLIMIT lies above the point at which memory_limiter refuses input.
useGOMEMLIMIT: false
extraEnvs:
  - {name: GOMEMLIMIT, value: 300MiB}
tolerations:
  - operator: Exists # programs crash on tainted nodes too
podSecurityContext:
  seLinuxOptions: {type: spc_t} # SELinux would deny the host paths; other nodes ignore this

presets:
  logsCollection:
    enabled: true
    storeCheckpoints: true # defines file_storage

ports:
  crash-metrics: {enabled: true, containerPort: 8889, servicePort: 8889, protocol: TCP}
  metrics: {enabled: true} # the collector's own, for the alerts on delivery
  # An agent that already runs on the node may hold these two.
  otlp: {hostPort: null}
  otlp-http: {hostPort: null}
  jaeger-compact: {enabled: false}
  jaeger-grpc: {enabled: false}
  jaeger-thrift: {enabled: false}
  zipkin: {enabled: false}

# Needs the Prometheus operator. Without it, turn this off and use deploy/prometheus/prometheus-kubernetes.yaml.
podMonitor:
  enabled: true
  extraLabels:
    release: kube-prometheus-stack # that stack takes only what bears the name of its own Helm release
  metricsEndpoints:
    # Shorter than the connector's flush_interval, so that a new series is seen at 0.
    - port: crash-metrics
      interval: 15s
      # A collector names its series itself, so that they outlive its pod.
      honorLabels: true
      metricRelabelings: [{action: labeldrop, regex: pod}]
    - {port: metrics, interval: 15s}

config:
  receivers:
    # The chart configures these three, and the image does not hold them.
    jaeger: null
    prometheus: null
    zipkin: null
    otlp:
      protocols:
        grpc: {endpoint: "[${env:MY_POD_IP}]:4317"} # brackets suit IPv4 and IPv6
        http: {endpoint: "[${env:MY_POD_IP}]:4318"}
    file_log:
      include: ["/var/log/pods/*/*/*.log*"]
      exclude: ["/var/log/pods/{{ .Release.Namespace }}_*/opentelemetry-collector/*"] # the collector's own log
      # A file may rotate while the collector is down. Its rest must be read before the new file,
      # so files are read one at a time, the oldest first.
      max_concurrent_files: 2
      compression: auto
      ordering_criteria:
        regex: '\.(?P<age>\d{8}-\d{6}(?:\.gz)?|log)$'
        sort_by: [{sort_type: alphabetical, regex_key: age, ascending: true}]
        top_n: 0 # all
      poll_interval: 200ms # a longer one misses the last lines of a pod that is deleted
      preserve_trailing_whitespaces: true # a long line may be cut after a space
      retry_on_failure: {enabled: true, initial_interval: 100ms, max_elapsed_time: 0s}
      operators:
        # A rotated file's lines keep its first name, so that a line which the rotation cut is joined.
        - type: add
          if: not (attributes["log.file.path"] endsWith ".log")
          field: attributes["log.file.path"]
          value: EXPR(let path = attributes["log.file.path"]; path[:lastIndexOf(path, ".log")] + ".log")
        - type: container # in place of the chart's, which cuts a line at maxRecombineLogSize, 100 KiB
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
    prometheus/go_crash:
      endpoint: "[${env:MY_POD_IP}]:8889"
  extensions:
    health_check:
      endpoint: "[${env:MY_POD_IP}]:13133"
  service:
    # Helm replaces a list whole: merge these with yours.
    pipelines:
      logs:
        processors: [memory_limiter, go_crash, batch] # redaction, filters and sampling after go_crash
        exporters: [debug, go_crash] # your exporters in place of debug
      metrics/go_crash:
        receivers: [go_crash]
        exporters: [prometheus/go_crash]
      metrics:
        receivers: [otlp]
      traces:
        receivers: [otlp]
