type: go_crash
display_name: Go Crash Processor
description: Puts Go crash dumps together again from log streams, and turns each into structured records.
github_project: otel-gocrash/gocrash

status:
  class: processor
  disable_codecov_badge: true
  stability:
    alpha: [logs]

attributes:
  end:
    description: Why the dump was reported.
    type: string
    enum: [complete, idle, limit, shutdown]
  limit:
    description: The limit that was reached.
    type: string
    enum: [distinct_stacks, dump_duration, exits, journal, last_lines, memory, open_streams, outbox, paused_dumps, record_size, runs, sources, tentative_lines]
  permanent:
    description: Whether the records were given up. Otherwise they are sent again.
    type: bool
  type:
    description: The dump's gocrash.type.
    type: string
    enum: [data_race, exit, fatal_error, log_fatal, panic, recovered_panic, signal, stack_dump, test_timeout]

telemetry:
  metrics:
    processor_gocrash_dropped_bytes:
      enabled: true
      stability: alpha
      description: Text that max_text_size or repeats.drop_text gave up.
      unit: By
      sum:
        value_type: int
        monotonic: true
    processor_gocrash_dumps:
      enabled: true
      stability: alpha
      description: Dumps that were put together.
      unit: "{dump}"
      attributes: [type, end]
      sum:
        value_type: int
        monotonic: true
    processor_gocrash_failed_emissions:
      enabled: true
      stability: alpha
      description: Batches of gocrash's own that the next consumer refused.
      unit: "{batch}"
      attributes: [permanent]
      sum:
        value_type: int
        monotonic: true
    processor_gocrash_false_starts:
      enabled: true
      stability: alpha
      description: Lines that could have started a dump, and did not.
      unit: "{start}"
      sum:
        value_type: int
        monotonic: true
    processor_gocrash_held_bytes:
      enabled: true
      stability: alpha
      description: Estimated memory of open and paused dumps, and of records that wait to be sent.
      unit: By
      gauge:
        value_type: int
        async: true
    processor_gocrash_internal_errors:
      enabled: true
      stability: alpha
      description: Panics in gocrash's own code. Each is a bug, and costs no record.
      unit: "{error}"
      sum:
        value_type: int
        monotonic: true
    processor_gocrash_limits_reached:
      enabled: true
      stability: alpha
      description: Times that a limit was reached.
      unit: "{event}"
      attributes: [limit]
      sum:
        value_type: int
        monotonic: true
    processor_gocrash_open_streams:
      enabled: true
      stability: alpha
      description: Streams with an open dump or a tentative start.
      unit: "{stream}"
      gauge:
        value_type: int
        async: true
    processor_gocrash_out_of_order:
      enabled: true
      stability: alpha
      description: Times that a dump's next record was observed before the one ahead of it.
      unit: "{event}"
      sum:
        value_type: int
        monotonic: true
    processor_gocrash_storage_errors:
      enabled: true
      stability: alpha
      description: Journal writes that failed, and stored values that could not be read.
      unit: "{error}"
      sum:
        value_type: int
        monotonic: true
