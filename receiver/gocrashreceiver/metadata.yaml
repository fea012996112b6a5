type: go_crash
display_name: Go Crash Receiver
description: Finds goroutine leaks and hangs in running Go programs, through their pprof endpoints.
github_project: otel-gocrash/gocrash

status:
  class: receiver
  disable_codecov_badge: true
  stability:
    alpha: [logs, metrics]

telemetry:
  metrics:
    receiver_gocrash_failed_polls:
      enabled: true
      stability: alpha
      description: Polls in which a target could not be found or reached, was too slow, or did not answer with goroutines.
      unit: "{poll}"
      sum:
        value_type: int
        monotonic: true
    receiver_gocrash_full_dumps:
      enabled: true
      stability: alpha
      description: Full dumps that were asked for, each of which stops its process for a moment.
      unit: "{dump}"
      sum:
        value_type: int
        monotonic: true
