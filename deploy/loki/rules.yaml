# For Loki's ruler. Replace grafana.example.com with your Grafana's address.
# Each evaluation reads a week of the selected streams: narrow both selectors to your Go services.
groups:
  - name: gocrash
    interval: 15m
    rules:
      - alert: GoNewCrashInVersion
        # A bug of the last 30 minutes that the service did not have in the week before.
        expr: |
          sum by (service_name, service_version, gocrash_release, gocrash_bug_id, gocrash_cause) (
            count_over_time({service_name=~".+"} | gocrash_type!="" | gocrash_type!~"stack_dump|exit" | gocrash_cause!="sigquit" [30m])
          )
          unless on (service_name, gocrash_bug_id)
          sum by (service_name, gocrash_bug_id) (
            count_over_time({service_name=~".+"} | gocrash_type!="" [7d] offset 30m)
          )
        labels: {severity: ticket}
        annotations:
          summary: '{{ $labels.service_name }} has a new bug{{ with $labels.gocrash_release }} in release {{ . }}{{ end }}: {{ $labels.gocrash_cause }} ({{ $labels.gocrash_bug_id }})'
          runbook: Open the link for the bug's stack, and look for its function among the release's changes.
          dashboard_url: 'https://grafana.example.com/d/gocrash?var-service={{ $labels.service_name | urlquery }}&var-bug={{ $labels.gocrash_bug_id | urlquery }}'
