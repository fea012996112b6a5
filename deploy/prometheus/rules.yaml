# docs/alerts.md explains each alert. Replace grafana.example.com with your Grafana's address.
#
# Crash alerts sum increase() over all collectors: a collector's restart resets a counter, which
# is no increase, and a new counter is scraped at 0 first, so that the first crash is one.
# increase() extrapolates, so "at least 3" is written "> 2.5", after a minute to settle.
#
# A threshold counts a workload's dumps. The alert then fires once for each bug among them, so
# that a silence can mute one. Alertmanager groups these alerts into one notification.
groups:
  - name: gocrash-workloads
    rules:
      # The time since each bug's first dump, and that dump's release.
      - record: gocrash:bug_age:seconds
        expr: |
          floor(time() - bottomk by (k8s_namespace_name, gocrash_workload, gocrash_bug_id) (1,
            min by (k8s_namespace_name, gocrash_workload, gocrash_bug_id, gocrash_first_release) (label_replace(
              min_over_time(gocrash_bug_last_seen_seconds[1h]) or last_over_time(gocrash:bug_first_seen:30d[2h]),
              "gocrash_first_release", "$1", "gocrash_release", "(.*)"
            ))
          ))

      # The bugs of each window, with their ages. last_seen moves at once, and a counter at the next
      # flush. Where the connector has no per_bug, a series with no bug stands for the cause.
      - record: gocrash:bugs:5m
        expr: |
          group by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause, gocrash_finding,
                    gocrash_bug_id, gocrash_bug_title, gocrash_bug_place, gocrash_release, gocrash_source_url) (
            increase(gocrash_bugs_total[5m]) > 0 or last_over_time(gocrash_bug_last_seen_seconds[5m]) > time() - 300
          ) * on (k8s_namespace_name, gocrash_workload, gocrash_bug_id) group_left (gocrash_first_release) gocrash:bug_age:seconds
          or on (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause)
          group by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (increase(gocrash_dumps_total[5m]) > 0)
      - record: gocrash:bugs:15m
        expr: |
          group by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause, gocrash_finding,
                    gocrash_bug_id, gocrash_bug_title, gocrash_bug_place, gocrash_release, gocrash_source_url) (
            increase(gocrash_bugs_total[15m]) > 0 or last_over_time(gocrash_bug_last_seen_seconds[15m]) > time() - 900
          ) * on (k8s_namespace_name, gocrash_workload, gocrash_bug_id) group_left (gocrash_first_release) gocrash:bug_age:seconds
          or on (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause)
          group by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (increase(gocrash_dumps_total[15m]) > 0)
      - record: gocrash:bugs:20m
        expr: |
          group by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause, gocrash_finding,
                    gocrash_bug_id, gocrash_bug_title, gocrash_bug_place, gocrash_release, gocrash_source_url) (
            increase(gocrash_bugs_total[20m]) > 0 or last_over_time(gocrash_bug_last_seen_seconds[20m]) > time() - 1200
          ) * on (k8s_namespace_name, gocrash_workload, gocrash_bug_id) group_left (gocrash_first_release) gocrash:bug_age:seconds
          or on (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause)
          group by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (increase(gocrash_dumps_total[20m]) > 0)
      - record: gocrash:bugs:1h
        expr: |
          group by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause, gocrash_finding,
                    gocrash_bug_id, gocrash_bug_title, gocrash_bug_place, gocrash_release, gocrash_source_url) (
            increase(gocrash_bugs_total[1h]) > 0 or last_over_time(gocrash_bug_last_seen_seconds[1h]) > time() - 3600
          ) * on (k8s_namespace_name, gocrash_workload, gocrash_bug_id) group_left (gocrash_first_release) gocrash:bug_age:seconds
          or on (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause)
          group by (k8s_namespace_name, gocrash_workload, gocrash_type, gocrash_cause) (increase(gocrash_dumps_total[1h]) > 0)

      # The findings of 15 minutes, each with the hangs that are named after it.
      - record: gocrash:findings:15m
        expr: |
          group without (gocrash_type, gocrash_cause, gocrash_first_release) (gocrash:bugs:15m{gocrash_finding!=""})
          or on (k8s_namespace_name, gocrash_workload, gocrash_finding)
          group by (k8s_namespace_name, gocrash_workload, gocrash_finding) (increase(gocrash_findings_total[15m]) > 0)

      # Someone asked for a dump by SIGQUIT, so it is a ticket only if it has a finding.
      - alert: GoCrash
        expr: |
          gocrash:bugs:15m{gocrash_type=~"panic|fatal_error|signal|test_timeout|log_fatal", gocrash_cause!="sigquit"}
          or gocrash:bugs:15m{gocrash_type="signal", gocrash_cause="sigquit", gocrash_finding!=""}
          or gocrash:bugs:15m{gocrash_type="signal", gocrash_cause="sigquit", gocrash_bug_id=~"|overflow"}
            and on (k8s_namespace_name, gocrash_workload) gocrash:findings:15m
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} crashed:
            {{ or $labels.gocrash_bug_title (printf "%s (%s)" $labels.gocrash_cause $labels.gocrash_type) }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          description: &history >-
            {{ if $labels.gocrash_bug_id }}gocrash first saw "{{ $labels.gocrash_bug_title }}" {{ humanizeDuration $value }} ago
            {{- with $labels.gocrash_first_release }}, in release {{ . }}{{ end }}.
            {{- else }}No bug is named. That needs per_bug in the connector.{{ end }}
          runbook: Open the link for the message, the stack and the last lines, and file the bug under its id. For sigquit, find out who sent the signal.
          source_url: &source '{{ $labels.gocrash_source_url }}'
          dashboard_url: &bug >-
            https://grafana.example.com/d/gocrash?var-service={{ $labels.gocrash_workload | urlquery }}
            {{- with $labels.k8s_namespace_name }}&var-namespace={{ . | urlquery }}{{ end }}
            {{- with $labels.gocrash_bug_id }}&var-bug={{ . | urlquery }}{{ end }}

      - alert: GoCrashLoop
        expr: |
          max without (gocrash_type) (gocrash:bugs:20m{gocrash_type=~"panic|fatal_error|signal|test_timeout|log_fatal", gocrash_cause!="sigquit"})
          and on (k8s_namespace_name, gocrash_workload)
          sum by (k8s_namespace_name, gocrash_workload) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_type!="exit", gocrash_cause!="sigquit"}[20m])
          ) > 2.5
        for: 1m
        labels: {severity: page}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} keeps crashing:
            {{ or $labels.gocrash_bug_title $labels.gocrash_cause }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          description: *history
          runbook: If the bug came with this release, roll back. If not, open the link and read the message for the input or the dependency that sets it off.
          source_url: *source
          dashboard_url: *bug

      - alert: GoRecoveredPanicBurst
        expr: |
          max without (gocrash_type) (gocrash:bugs:5m{gocrash_type="recovered_panic"})
          and on (k8s_namespace_name, gocrash_workload, gocrash_cause)
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (increase(gocrash_dumps_total{gocrash_type="recovered_panic"}[5m])) > 20
        for: 1m
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} is recovering from a burst of panics:
            {{ or $labels.gocrash_bug_title $labels.gocrash_cause }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          runbook: The process lives, but each panic is a failed request or job. Open the link for the message and the stack.
          source_url: *source
          dashboard_url: *bug

      # In the next two loops, one replica must have died three times. A person who signals each
      # replica once, or a reboot of each node, is no loop.
      - alert: GoSigquitLoop
        expr: |
          max without (gocrash_type) (gocrash:bugs:20m{gocrash_type="signal", gocrash_cause="sigquit"})
          and on (k8s_namespace_name, gocrash_workload)
          increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_cause="sigquit"}[20m]) > 2.5
          unless on (k8s_namespace_name, gocrash_workload)
          max by (k8s_namespace_name, gocrash_workload) (max_over_time(gocrash_replica_deaths{gocrash_cause="sigquit"}[20m])) < 3
        for: 1m
        labels: {severity: page}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} keeps being ended by SIGQUIT, probably by a watchdog
            {{- with $labels.gocrash_bug_title }}: {{ . }}{{ end }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          description: *history
          runbook: The program probably hangs. Open the link and read the diagnosis. If the hang came with this release, roll back.
          source_url: *source
          dashboard_url: *bug

      - alert: GoExitLoop
        expr: |
          gocrash:bugs:20m{gocrash_type="exit"}
          and on (k8s_namespace_name, gocrash_workload, gocrash_cause)
          increase(gocrash_dumps_total{gocrash_type="exit"}[20m]) > 2.5
          unless on (k8s_namespace_name, gocrash_workload, gocrash_cause)
          max by (k8s_namespace_name, gocrash_workload, gocrash_cause) (max_over_time(gocrash_replica_deaths{gocrash_type="exit"}[20m])) < 3
        for: 1m
        labels: {severity: page}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} keeps exiting:
            {{ if $labels.gocrash_bug_title | match "^exit: " }}{{ $labels.gocrash_bug_title | reReplaceAll "^exit: " "" }}
            {{- else if eq $labels.gocrash_cause "oom_kill" }}killed for memory{{ else }}it prints no stack{{ end }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          description: *history
          runbook: &exit The process ended with no stack, so this may be no crash and no Go program. Its last message may not be the reason. Open the link for the lines before it.
          dashboard_url: *bug

      - alert: GoExit
        expr: gocrash:bugs:15m{gocrash_type="exit"}
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} exited:
            {{ if $labels.gocrash_bug_title | match "^exit: " }}{{ $labels.gocrash_bug_title | reReplaceAll "^exit: " "" }}
            {{- else if eq $labels.gocrash_cause "oom_kill" }}killed for memory{{ else }}it printed no stack{{ end }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          description: *history
          runbook: *exit
          dashboard_url: *bug

      - alert: GoDeadlock
        expr: gocrash:findings:15m{gocrash_finding=~"lock_cycle|wait_cycle|abandoned_lock|all_blocked"}
        labels: {severity: ticket}
        annotations:
          summary: &hang >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} probably hangs:
            {{ or $labels.gocrash_bug_title $labels.gocrash_finding }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          runbook: The diagnosis says who waits for what. If the process still runs, restart it. `gocrash --source` on the dump shows where each lock was taken.
          source_url: *source
          dashboard_url: *bug

      - alert: GoLockHolderBlocked
        expr: gocrash:findings:15m{gocrash_finding=~"blocked_holder|blocked_worker|exhausted|no_answer"}
        labels: {severity: ticket}
        annotations:
          summary: *hang
          runbook: The diagnosis names the goroutine that probably holds the others up, and what it waits for. Look at that channel, pool or peer first.
          source_url: *source
          dashboard_url: *bug

      # The finding decides; the gauge names the state that most goroutines are in.
      - alert: GoGoroutinePileup
        expr: |
          topk by (k8s_namespace_name, gocrash_workload) (1,
            max by (k8s_namespace_name, gocrash_workload, gocrash_goroutine_state) (gocrash_goroutines)
          ) * on (k8s_namespace_name, gocrash_workload) group_right (gocrash_goroutine_state)
          group without (gocrash_finding) (gocrash:findings:15m{gocrash_finding=~"pileup|unclosed_body"})
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} has a pile-up:
            {{ $value | printf "%.0f" }} goroutines in {{ $labels.gocrash_goroutine_state }}
            {{- with $labels.gocrash_bug_title }}, {{ . | reReplaceAll "^goroutine pile-up " "" }}{{ end }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          runbook: The diagnosis on the dashboard names the function and its creator. Decide whether that count follows the load, or is a leak.
          source_url: *source
          dashboard_url: *bug

      - alert: GoGoroutineLeak
        expr: gocrash:findings:15m{gocrash_finding=~"growing|leaked"}
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} probably leaks goroutines:
            {{ or $labels.gocrash_bug_title $labels.gocrash_finding }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          runbook: The diagnosis on the dashboard names the function and its creator. Find what those goroutines wait for, and why it never comes.
          source_url: *source
          dashboard_url: *bug

  # One sample an hour keeps 30 days cheap to read. Each window overlaps the one before.
  - name: gocrash-hourly
    interval: 1h
    rules:
      - record: gocrash:running:hourly
        expr: group(otelcol_processor_gocrash_open_streams or gocrash_bug_last_seen_seconds)
      # A series with no bug stands for a workload whose dumps have no bug ids.
      - record: gocrash:bug_first_seen:hourly
        expr: |
          min by (k8s_namespace_name, gocrash_workload, gocrash_bug_id, gocrash_release) (min_over_time(gocrash_bug_last_seen_seconds[70m]))
          or on (k8s_namespace_name, gocrash_workload) time() * group by (k8s_namespace_name, gocrash_workload) (gocrash_dumps_total)
      - record: gocrash:bug_last_seen:hourly
        expr: max by (k8s_namespace_name, gocrash_workload, gocrash_bug_id) (max_over_time(gocrash_bug_last_seen_seconds[70m]))

  # These look back a day or more, so they run less often.
  - name: gocrash-history
    interval: 1m
    rules:
      - record: gocrash:bug_first_seen:30d
        expr: min_over_time(gocrash:bug_first_seen:hourly[30d])
      - record: gocrash:deaths:1h
        expr: |
          sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_type!="exit", gocrash_cause!="sigquit"}[1h])
          )

      - alert: GoCrashRateRising
        expr: |
          max without (gocrash_type) (gocrash:bugs:1h{gocrash_type=~"panic|fatal_error|signal|test_timeout|log_fatal"})
          and on (k8s_namespace_name, gocrash_workload, gocrash_cause) (
            gocrash:deaths:1h > 4.5
            unless gocrash:deaths:1h <= 3 / 24 * sum by (k8s_namespace_name, gocrash_workload, gocrash_cause) (
              increase(gocrash_dumps_total{gocrash_fatal="true", gocrash_type!="exit", gocrash_cause!="sigquit"}[24h] offset 1h)
            )
          )
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} crashes over three times as often as in the day before:
            {{ or $labels.gocrash_bug_title $labels.gocrash_cause }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}{{ with $labels.gocrash_release }} (release {{ . }}){{ end }}
          description: *history
          runbook: Compare "Bugs" for the last hour and for the last day. A new bug points to a change, an old one to traffic.
          source_url: *source
          dashboard_url: *bug

      # The next two need per_bug. Exits and dumps that someone asked for are not bugs in their sense.
      #
      # The first sighting, with its release, lies in the last hour. That means something only if
      # these rules ran a day ago, and if the workload's crashes of that time have bug ids.
      - alert: GoNewBugInRelease
        expr: |
          bottomk by (k8s_namespace_name, gocrash_workload, gocrash_bug_id) (1,
            min by (k8s_namespace_name, gocrash_workload, gocrash_bug_id, gocrash_bug_title, gocrash_bug_place, gocrash_release, gocrash_source_url) (
              min_over_time(gocrash_bug_last_seen_seconds{gocrash_type!~"exit|stack_dump", gocrash_cause!="sigquit", gocrash_bug_id!="overflow"}[1h])
            )
          ) > time() - 3600
          and on () last_over_time(gocrash:running:hourly[29d] offset 25h)
          unless on (k8s_namespace_name, gocrash_workload, gocrash_bug_id) gocrash:bug_first_seen:30d <= time() - 3600
          unless on (k8s_namespace_name, gocrash_workload) (
            gocrash:bug_first_seen:30d{gocrash_bug_id=""} <= time() - 25 * 3600
            unless on (k8s_namespace_name, gocrash_workload) gocrash:bug_first_seen:30d{gocrash_bug_id!=""} <= time() - 25 * 3600
          )
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} has a new bug
            {{- with $labels.gocrash_release }} in release {{ . }}{{ end }}: {{ $labels.gocrash_bug_title }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}
          runbook: No collector has seen this bug in this workload before. Open the link for its stack, and look for the function among the release's changes.
          source_url: *source
          dashboard_url: *bug

      # The value is the time between the last hour's sighting and the one before it.
      - alert: GoBugIsBack
        expr: |
          (
            max by (k8s_namespace_name, gocrash_workload, gocrash_bug_id, gocrash_bug_title, gocrash_bug_place, gocrash_release, gocrash_source_url) (
              last_over_time(gocrash_bug_last_seen_seconds{gocrash_type!~"exit|stack_dump", gocrash_cause!="sigquit", gocrash_bug_id!="overflow"}[1h])
            ) > time() - 3600
          )
          - on (k8s_namespace_name, gocrash_workload, gocrash_bug_id) group_left ()
          max by (k8s_namespace_name, gocrash_workload, gocrash_bug_id) (
            max_over_time(gocrash:bug_last_seen:hourly[30d] offset 1h) or gocrash_bug_last_seen_seconds offset 1h
          ) > 7 * 86400
        labels: {severity: ticket}
        annotations:
          summary: >-
            {{ with $labels.k8s_namespace_name }}{{ . }}/{{ end }}{{ $labels.gocrash_workload }} has a bug back
            {{- with $labels.gocrash_release }} in release {{ . }}{{ end }}: {{ $labels.gocrash_bug_title }}
            {{- with $labels.gocrash_bug_place }} at {{ . }}{{ end }}
          description: It had not been seen for {{ humanizeDuration $value }}.
          runbook: If the bug was fixed, look for a rollback or a lost fix. If not, its input has come again.
          source_url: *source
          dashboard_url: *bug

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
