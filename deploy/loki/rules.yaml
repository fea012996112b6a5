# For Loki's ruler. Replace grafana.example.com with your Grafana's address.
# Each evaluation reads a week of the selected streams: narrow both selectors to your Go services.
groups:
  - name: gocrash
    interval: 15m
    rules:
      - alert: GoNewCrashInVersion
        # A fingerprint of the last 30 minutes that the service did not have in the week before.
        expr: |
          sum by (service_name, service_version, gocrash_fingerprint, gocrash_cause) (
            count_over_time({service_name=~".+"} | gocrash_type!="" | gocrash_type!~"stack_dump|exit" | gocrash_cause!="sigquit" [30m])
          )
          unless on (service_name, gocrash_fingerprint)
          sum by (service_name, gocrash_fingerprint) (
            count_over_time({service_name=~".+"} | gocrash_type!="" [7d] offset 30m)
          )
        labels: {severity: ticket}
        annotations:
          summary: '{{ $labels.service_name }} {{ $labels.service_version }} has a new bug: {{ $labels.gocrash_cause }} ({{ $labels.gocrash_fingerprint }})'
          runbook: Read the culprit of this fingerprint, and look for it among the version's changes.
          dashboard_url: 'https://grafana.example.com/d/gocrash?var-service={{ $labels.service_name | urlquery }}'
