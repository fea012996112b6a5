type: go_crash_sentry
display_name: Go Crash Sentry Exporter
description: Sends the go_crash processor's dumps to Sentry, GlitchTip or Bugsink as events.
github_project: otel-gocrash/gocrash

sending_queue:
  support: has_overrides
  rationale: A tracker takes one event at a time, and a limit in bytes keeps memory flat whatever their size.
  overrides:
    enabled: true
    sizer: bytes
    queue_size: 16777216
    num_consumers: 4
    batch:
      enabled: false

status:
  class: exporter
  disable_codecov_badge: true
  stability:
    alpha: [logs]

tests:
  config:
    dsn: http://key@localhost:1/1

telemetry:
  metrics:
    exporter_gocrash_shed_events:
      enabled: true
      stability: alpha
      description: Events of processes that live on, which were given up to keep room in the queue for deaths.
      unit: "{event}"
      sum:
        value_type: int
        monotonic: true
