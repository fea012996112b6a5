type: go_crash
display_name: Go Crash Connector
description: Turns the go_crash processor's dump records into metrics.
github_project: otel-gocrash/gocrash

status:
  class: connector
  disable_codecov_badge: true
  stability:
    alpha: [logs_to_metrics]

attributes:
  reason:
    description: Why the dump was not counted.
    type: string
    enum: [duplicate, too_old]

telemetry:
  metrics:
    connector_gocrash_failed_exports:
      enabled: true
      stability: alpha
      description: Batches of metrics that the next consumer refused.
      unit: "{batch}"
      sum:
        value_type: int
        monotonic: true
    connector_gocrash_series:
      enabled: true
      stability: alpha
      description: Series that the connector holds.
      unit: "{series}"
      gauge:
        value_type: int
        async: true
    connector_gocrash_skipped_dumps:
      enabled: true
      stability: alpha
      description: Dump records that were not counted.
      unit: "{dump}"
      attributes: [reason]
      sum:
        value_type: int
        monotonic: true
    connector_gocrash_storage_errors:
      enabled: true
      stability: alpha
      description: Reads and writes of the storage that failed.
      unit: "{error}"
      sum:
        value_type: int
        monotonic: true
