# docs/alerts.md explains each alert. Replace grafana.example.com with your Grafana's address.
#
# Crash alerts sum increase() over all collectors: a collector's restart resets a counter, which
# is no increase, and a new counter is scraped at 0 first, so that the first crash is one.
# increase() extrapolates, so "at least 3" is written "> 2.5", after a minute to settle.
groups:
  - name: gocrash-workloads
    rules:
      - alert: GoCrash
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true"}[15m])
          ) > 0
        labels: {severity: ticket}
        annotations:
          summary: '{{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} crashed: {{ $labels.gocrash_cause }} ({{ $labels.gocrash_type }})'
          runbook: Read the diagnosis and the culprit under "Latest crashes", and file the bug under its fingerprint. For sigquit, find out who sent the signal.
          dashboard_url: &dashboard 'https://grafana.example.com/d/gocrash?var-service={{ $labels.gocrash_workload | urlquery }}{{ with $labels.k8s_namespace_name }}&var-namespace={{ . | urlquery }}{{ end }}'

      # The threshold is on all causes together; the first half only names them.
      - alert: GoCrashLoop
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_cause!="sigquit"}[20m])
          ) > 0
          and on (k8s_namespace_name, gocrash_workload)
          sum by (k8s_namespace_name, gocrash_workload) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_cause!="sigquit"}[20m])
          ) > 2.5
        for: 1m
        labels: {severity: page}
        annotations:
          summary: '{{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} keeps crashing: {{ $labels.gocrash_cause }}'
          runbook: If the top fingerprint began with a deploy, roll back. If not, read the latest crash's message for the input or the dependency that sets it off.
          dashboard_url: *dashboard

      - alert: GoCrashRateRising
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_cause!="sigquit"}[1h])
          ) > 4.5
          unless
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_cause!="sigquit"}[1h])
          ) <= 3 / 24 * sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_cause!="sigquit"}[24h] offset 1h)
          )
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: '{{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} crashes over three times as often as in the day before: {{ $labels.gocrash_cause }}'
          runbook: Compare "Top bugs" for the last hour and for the last day. A new fingerprint points to a change, an old one to traffic.
          dashboard_url: *dashboard

      - alert: GoRecoveredPanicBurst
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_type="recovered_panic"}[5m])
          ) > 20
        for: 1m
        labels: {severity: ticket}
        annotations:
          summary: '{{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} is recovering from a burst of panics: {{ $labels.gocrash_cause }}'
          runbook: The process lives, but each panic is a failed request or job. "Top bugs" names the handler.
          dashboard_url: *dashboard

      # The finding decides; the gauge names the state that most goroutines are in.
      - alert: GoGoroutinePileup
        expr: |
          topk by (k8s_namespace_name, gocrash_workload) (1,
            max by (k8s_namespace_name, gocrash_workload, gocrash_goroutine_state) (gocrash_goroutines)
          )
          and on (k8s_namespace_name, gocrash_workload)
          increase(gocrash_findings_total{gocrash_finding="pileup"}[15m]) > 0
        labels: {severity: ticket}
        annotations:
          summary: '{{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} has a pile-up: {{ $value | printf "%.0f" }} goroutines in {{ $labels.gocrash_goroutine_state }}'
          runbook: The diagnosis names the function and its creator. Decide whether that count follows the load, or is a leak.
          dashboard_url: *dashboard

  # The collector's own counters end in _total only where its telemetry is set to add suffixes.
  - name: gocrash-collectors
    rules:
      - alert: GocrashNotDelivering
        expr: sum by (job, instance) (increase({__name__=~"otelcol_processor_gocrash_failed_emissions(_total)?"}[5m])) > 0
        labels: {severity: ticket, cause: refused}
        annotations:
          summary: 'gocrash on {{ $labels.instance }} is not delivering its records: refused'
          runbook: &not-delivering Crashes may be missing from the log store, and then from the alerts. The collector's log names the exporter and its error.
          dashboard_url: &overview https://grafana.example.com/d/gocrash

      # The exporter's counter is born with its first failure, which increase() cannot see.
      - alert: GocrashNotDelivering
        expr: |
          sum by (job, instance) (
            increase({__name__=~"otelcol_exporter_send_failed_log_records(_total)?"}[15m]) > 0
            or
            {__name__=~"otelcol_exporter_send_failed_log_records(_total)?"} > 0
              unless last_over_time({__name__=~"otelcol_exporter_send_failed_log_records(_total)?"}[1h] offset 15m)
          )
          and on (job, instance) otelcol_processor_gocrash_open_streams
        labels: {severity: ticket, cause: dropped}
        annotations:
          summary: 'gocrash on {{ $labels.instance }} is not delivering its records: dropped'
          runbook: *not-delivering
          dashboard_url: *overview

      - alert: GocrashNotDelivering
        expr: |
          max by (job, instance) (
            otelcol_exporter_queue_size{data_type="logs"} / otelcol_exporter_queue_capacity
          ) > 0.5
          and on (job, instance) otelcol_processor_gocrash_open_streams
        for: 5m
        labels: {severity: ticket, cause: backlog}
        annotations:
          summary: 'gocrash on {{ $labels.instance }} is not delivering its records: backlog'
          runbook: *not-delivering
          dashboard_url: *overview

      - alert: GocrashNotDelivering
        expr: |
          max by (job, instance) (up) == 0
          and on (job, instance) last_over_time(otelcol_processor_gocrash_open_streams[1d])
        for: 5m
        labels: {severity: ticket, cause: down}
        annotations:
          summary: 'gocrash on {{ $labels.instance }} is not delivering its records: down'
          runbook: *not-delivering
          dashboard_url: *overview

      # This counter too may be born above 0.
      - alert: GocrashDegraded
        expr: |
          sum by (job, instance) (
            increase({__name__=~"otelcol_processor_gocrash_out_of_order(_total)?"}[15m]) > 0
            or
            {__name__=~"otelcol_processor_gocrash_out_of_order(_total)?"} > 0
              unless last_over_time({__name__=~"otelcol_processor_gocrash_out_of_order(_total)?"}[1h] offset 15m)
          )
        labels: {severity: ticket, cause: out_of_order}
        annotations:
          summary: 'gocrash on {{ $labels.instance }} may damage or lose dumps: out_of_order'
          runbook: &degraded The collector's log has a warning that names the setting, the storage error or the bug.
          dashboard_url: *overview

      - alert: GocrashDegraded
        expr: sum by (job, instance) (increase({__name__=~"otelcol_processor_gocrash_storage_errors(_total)?"}[15m])) > 0
        labels: {severity: ticket, cause: storage_errors}
        annotations:
          summary: 'gocrash on {{ $labels.instance }} may damage or lose dumps: storage_errors'
          runbook: *degraded
          dashboard_url: *overview

      - alert: GocrashDegraded
        expr: sum by (job, instance) (increase({__name__=~"otelcol_processor_gocrash_internal_errors(_total)?"}[15m])) > 0
        labels: {severity: ticket, cause: internal_errors}
        annotations:
          summary: 'gocrash on {{ $labels.instance }} may damage or lose dumps: internal_errors'
          runbook: *degraded
          dashboard_url: *overview
