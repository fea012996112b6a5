# docs/alerts.md explains each alert. Replace grafana.example.com with your Grafana's address.
#
# Crash alerts sum increase() over all collectors: a collector's restart resets a counter, which
# is no increase, and a new counter is scraped at 0 first, so that the first crash is one.
# increase() extrapolates, so "at least 3" is written "> 2.5", after a minute to settle.
#
# A bug is no label of these alerts, so that a second bug does not open a second page. Their
# annotations look the latest one up, and name the cause where the connector has no per_bug.
groups:
  - name: gocrash-workloads
    rules:
      # The second half is the faster: last_seen moves at once, and a counter at the next flush.
      - alert: GoCrash
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_type!="exit"}[15m])
          ) > 0
          or
          count by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (
            gocrash_bug_last_seen_seconds{gocrash_type=~"panic|fatal_error|signal|test_timeout|log_fatal"} > time() - 900
          )
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} crashed:
            {{ range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause=%q, gocrash_type=%q}[1h]))"
            $labels.k8s_namespace_name $labels.gocrash_workload $labels.gocrash_cause $labels.gocrash_type | query -}}
            {{ .Labels.gocrash_bug_title }}{{ with .Labels.gocrash_release }} (release {{ . }}){{ end }}
            {{- else }}{{ $labels.gocrash_cause }} ({{ $labels.gocrash_type }}){{ end }}
          description: &history >-
            {{ $bugs := printf "gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause=%q, gocrash_type=~%q}"
            $labels.k8s_namespace_name $labels.gocrash_workload $labels.gocrash_cause (or $labels.gocrash_type "panic|fatal_error|signal|test_timeout|log_fatal") -}}
            {{ range $i, $_ := printf "bottomk(5, floor(time() - bottomk by (gocrash_bug_id) (1, min_over_time(%s[30d])))
            and on (gocrash_bug_id) last_over_time(%[1]s[20m]) > time() - 1200)" $bugs | query -}}
            {{ if $i }} {{ end }}gocrash first saw "{{ .Labels.gocrash_bug_title }}" {{ humanizeDuration .Value }} ago
            {{- with .Labels.gocrash_release }}, in release {{ . }}{{ end }}.
            {{- else }}No bug is named. That needs per_bug in the connector.{{ end }}
          runbook: Open the link for the message, the stack and the last lines, and file the bug under its id. For sigquit, find out who sent the signal.
          dashboard_url: &latest-bug >-
            https://grafana.example.com/d/gocrash?var-service={{ $labels.gocrash_workload | urlquery }}{{ with $labels.k8s_namespace_name }}&var-namespace={{ . | urlquery }}{{ end }}
            {{- range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause=%q, gocrash_type=~%q}[1h]))"
            $labels.k8s_namespace_name $labels.gocrash_workload $labels.gocrash_cause (or $labels.gocrash_type "panic|fatal_error|signal|test_timeout|log_fatal") | query -}}
            &var-bug={{ .Labels.gocrash_bug_id | urlquery }}{{ end }}

      # The threshold is on all causes together; the first half only names them.
      - alert: GoCrashLoop
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_type!="exit", gocrash_cause!="sigquit"}[20m])
          ) > 0
          and on (k8s_namespace_name, gocrash_workload)
          sum by (k8s_namespace_name, gocrash_workload) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_type!="exit", gocrash_cause!="sigquit"}[20m])
          ) > 2.5
        for: 1m
        labels: {severity: page}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} keeps crashing:
            {{ range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause=%q, gocrash_type=~'panic|fatal_error|signal|test_timeout|log_fatal'}[1h]))"
            $labels.k8s_namespace_name $labels.gocrash_workload $labels.gocrash_cause | query -}}
            {{ .Labels.gocrash_bug_title }}{{ with .Labels.gocrash_release }} (release {{ . }}){{ end }}
            {{- else }}{{ $labels.gocrash_cause }}{{ end }}
          description: *history
          runbook: If the bug came with this release, roll back. If not, open the link and read the message for the input or the dependency that sets it off.
          dashboard_url: *latest-bug

      - alert: GoCrashRateRising
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_type!="exit", gocrash_cause!="sigquit"}[1h])
          ) > 4.5
          unless
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_type!="exit", gocrash_cause!="sigquit"}[1h])
          ) <= 3 / 24 * sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_type!="exit", gocrash_cause!="sigquit"}[24h] offset 1h)
          )
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} crashes over three times as often as in the day before:
            {{ range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause=%q, gocrash_type=~'panic|fatal_error|signal|test_timeout|log_fatal'}[1h]))"
            $labels.k8s_namespace_name $labels.gocrash_workload $labels.gocrash_cause | query -}}
            {{ .Labels.gocrash_bug_title }}{{ with .Labels.gocrash_release }} (release {{ . }}){{ end }}
            {{- else }}{{ $labels.gocrash_cause }}{{ end }}
          description: *history
          runbook: Compare "Bugs" for the last hour and for the last day. A new bug points to a change, an old one to traffic.
          dashboard_url: *latest-bug

      - alert: GoRecoveredPanicBurst
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_type="recovered_panic"}[5m])
          ) > 20
        for: 1m
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} is recovering from a burst of panics:
            {{ range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause=%q, gocrash_type='recovered_panic'}[1h]))"
            $labels.k8s_namespace_name $labels.gocrash_workload $labels.gocrash_cause | query -}}
            {{ .Labels.gocrash_bug_title }}{{ with .Labels.gocrash_release }} (release {{ . }}){{ end }}
            {{- else }}{{ $labels.gocrash_cause }}{{ end }}
          runbook: The process lives, but each panic is a failed request or job. Open the link for the message and the stack.
          dashboard_url: >-
            https://grafana.example.com/d/gocrash?var-service={{ $labels.gocrash_workload | urlquery }}{{ with $labels.k8s_namespace_name }}&var-namespace={{ . | urlquery }}{{ end }}
            {{- range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause=%q, gocrash_type='recovered_panic'}[1h]))"
            $labels.k8s_namespace_name $labels.gocrash_workload $labels.gocrash_cause | query -}}
            &var-bug={{ .Labels.gocrash_bug_id | urlquery }}{{ end }}

      # The next two loops take the highest count of one collector, not the sum: a person who
      # signals each replica once, or a reboot of each node, is no loop.
      - alert: GoSigquitLoop
        expr: |
          max by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_cause="sigquit"}[20m])
          ) > 2.5
        for: 1m
        labels: {severity: page}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} keeps being ended by SIGQUIT, probably by a watchdog
            {{- range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause='sigquit', gocrash_type='signal'}[1h]))"
            $labels.k8s_namespace_name $labels.gocrash_workload | query }}:
            {{ .Labels.gocrash_bug_title }}{{ with .Labels.gocrash_release }} (release {{ . }}){{ end }}{{ end }}
          description: *history
          runbook: The program probably hangs. Open the link and read the diagnosis. If the hang came with this release, roll back.
          dashboard_url: *latest-bug

      - alert: GoExitLoop
        expr: |
          max by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_type="exit"}[20m])
          ) > 2.5
        for: 1m
        labels: {severity: page}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} keeps exiting:
            {{ range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause=%q, gocrash_type='exit'}[1h]))"
            $labels.k8s_namespace_name $labels.gocrash_workload $labels.gocrash_cause | query -}}
            {{ .Labels.gocrash_bug_title | reReplaceAll "^exit: " "" }}{{ with .Labels.gocrash_release }} (release {{ . }}){{ end }}
            {{- else }}{{ if eq $labels.gocrash_cause "oom_kill" }}killed for memory{{ else }}it prints no stack{{ end }}{{ end }}
          description: *history
          runbook: &exit The process ended with no stack, so this may be no crash and no Go program. Its last message may not be the reason. Open the link for the lines before it.
          dashboard_url: *latest-bug

      - alert: GoExit
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_type="exit"}[15m])
          ) > 0
          or
          count by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (
            gocrash_bug_last_seen_seconds{gocrash_type="exit"} > time() - 900
          )
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} exited:
            {{ range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_cause=%q, gocrash_type='exit'}[1h]))"
            $labels.k8s_namespace_name $labels.gocrash_workload $labels.gocrash_cause | query -}}
            {{ .Labels.gocrash_bug_title | reReplaceAll "^exit: " "" }}{{ with .Labels.gocrash_release }} (release {{ . }}){{ end }}
            {{- else }}{{ if eq $labels.gocrash_cause "oom_kill" }}killed for memory{{ else }}it printed no stack{{ end }}{{ end }}
          description: *history
          runbook: *exit
          dashboard_url: *latest-bug

      # A hang's title begins with its finding.
      - alert: GoDeadlock
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_finding) (
            increase(gocrash_findings_total{gocrash_finding=~"lock_cycle|all_blocked"}[15m])
          ) > 0
        labels: {severity: ticket}
        annotations:
          summary: &hang >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} probably hangs:
            {{ range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_bug_title=~'%s.*'}[1h]) > time() - 3600)"
            $labels.k8s_namespace_name $labels.gocrash_workload (reReplaceAll "_" " " $labels.gocrash_finding) | query -}}
            {{ .Labels.gocrash_bug_title }}{{ with .Labels.gocrash_release }} (release {{ . }}){{ end }}
            {{- else }}{{ $labels.gocrash_finding }}{{ end }}
          runbook: The diagnosis says who waits for what. If the process still runs, restart it. `gocrash --source` on the dump shows where each lock was taken.
          dashboard_url: &latest-hang >-
            https://grafana.example.com/d/gocrash?var-service={{ $labels.gocrash_workload | urlquery }}{{ with $labels.k8s_namespace_name }}&var-namespace={{ . | urlquery }}{{ end }}
            {{- range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_bug_title=~'%s.*'}[1h]) > time() - 3600)"
            $labels.k8s_namespace_name $labels.gocrash_workload (reReplaceAll "_" " " $labels.gocrash_finding) | query -}}
            &var-bug={{ .Labels.gocrash_bug_id | urlquery }}{{ end }}

      - alert: GoLockHolderBlocked
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_finding) (
            increase(gocrash_findings_total{gocrash_finding="blocked_holder"}[15m])
          ) > 0
        labels: {severity: ticket}
        annotations:
          summary: *hang
          runbook: The diagnosis names the goroutine that probably holds the lock, and what it waits for. Look at that channel or peer first.
          dashboard_url: *latest-hang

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
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} has a pile-up:
            {{ $value | printf "%.0f" }} goroutines in {{ $labels.gocrash_goroutine_state }}
            {{- range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_bug_title=~'goroutine pile-up.*'}[1h]) > time() - 3600)"
            $labels.k8s_namespace_name $labels.gocrash_workload | query }},
            {{ .Labels.gocrash_bug_title | reReplaceAll "^goroutine pile-up " "" }}{{ with .Labels.gocrash_release }} (release {{ . }}){{ end }}{{ end }}
          runbook: The diagnosis names the function and its creator. Decide whether that count follows the load, or is a leak.
          dashboard_url: >-
            https://grafana.example.com/d/gocrash?var-service={{ $labels.gocrash_workload | urlquery }}{{ with $labels.k8s_namespace_name }}&var-namespace={{ . | urlquery }}{{ end }}
            {{- range printf "topk(1, last_over_time(gocrash_bug_last_seen_seconds{k8s_namespace_name=%q, gocrash_workload=%q, gocrash_bug_title=~'goroutine pile-up.*'}[1h]) > time() - 3600)"
            $labels.k8s_namespace_name $labels.gocrash_workload | query -}}
            &var-bug={{ .Labels.gocrash_bug_id | urlquery }}{{ end }}

  # These need per_bug. They read 30 days of every collector's series, so they run less often.
  # Exits and dumps that someone asked for are not bugs in this sense.
  - name: gocrash-history
    interval: 1m
    rules:
      # The first sighting, with its release, lies in the last hour. That means something only if
      # gocrash ran a day ago, and if the workload's crashes of that time have bug ids.
      - alert: GoNewBugInRelease
        expr: |
          bottomk by (k8s_namespace_name, gocrash_workload, gocrash_bug_id) (1,
            min by (k8s_namespace_name, gocrash_workload, gocrash_bug_id, gocrash_bug_title, gocrash_release) (
              min_over_time(gocrash_bug_last_seen_seconds{gocrash_type!~"exit|stack_dump", gocrash_cause!="sigquit", gocrash_bug_id!="overflow"}[30d])
            )
          ) > time() - 3600
          and on () (
            last_over_time(otelcol_processor_gocrash_open_streams[1h] offset 25h)
            or last_over_time(gocrash_bug_last_seen_seconds[29d] offset 25h)
          )
          unless on (k8s_namespace_name, gocrash_workload) (
            last_over_time(gocrash_dumps_total[29d] offset 25h)
            unless on (k8s_namespace_name, gocrash_workload) last_over_time(gocrash_bug_last_seen_seconds[29d] offset 25h)
          )
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} has a new bug
            {{- with $labels.gocrash_release }} in release {{ . }}{{ end }}: {{ $labels.gocrash_bug_title }}
          runbook: No collector has seen this bug in this workload before. Open the link for its stack, and look for the function among the release's changes.
          dashboard_url: &this-bug 'https://grafana.example.com/d/gocrash?var-service={{ $labels.gocrash_workload | urlquery }}{{ with $labels.k8s_namespace_name }}&var-namespace={{ . | urlquery }}{{ end }}&var-bug={{ $labels.gocrash_bug_id | urlquery }}'

      # The value is the time between the last hour's sighting and the one before it.
      - alert: GoBugIsBack
        expr: |
          (
            max by (k8s_namespace_name, gocrash_workload, gocrash_bug_id, gocrash_bug_title, gocrash_release) (
              last_over_time(gocrash_bug_last_seen_seconds{gocrash_type!~"exit|stack_dump", gocrash_cause!="sigquit", gocrash_bug_id!="overflow"}[1h])
            ) > time() - 3600
          )
          - on (k8s_namespace_name, gocrash_workload, gocrash_bug_id) group_left ()
          max by (k8s_namespace_name, gocrash_workload, gocrash_bug_id) (
            max_over_time(gocrash_bug_last_seen_seconds[30d] offset 1h)
          ) > 7 * 86400
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} has a bug back
            {{- with $labels.gocrash_release }} in release {{ . }}{{ end }}: {{ $labels.gocrash_bug_title }}
          description: It had not been seen for {{ humanizeDuration $value }}.
          runbook: If the bug was fixed, look for a rollback or a lost fix. If not, its input has come again.
          dashboard_url: *this-bug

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
