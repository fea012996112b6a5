$defs:
  limits_config:
    description: LimitsConfig bounds what the processor holds. No limit drops a line.
    type: object
    properties:
      distinct_stacks:
        description: DistinctStacks is how many groups one dump may have. Further goroutines are only counted.
        type: integer
      dump_duration:
        description: DumpDuration is how long a dump may go on before it is reported.
        type: string
        x-customType: time.Duration
        format: duration
      journal:
        description: Journal is how much may be stored.
        type: integer
      memory:
        description: Memory is shared evenly by the open and paused dumps and the records that wait to be sent.
        type: integer
      open_streams:
        description: OpenStreams is how many streams may have a dump open.
        type: integer
  repeats_config:
    description: RepeatsConfig says what becomes of a crash that comes again and again.
    type: object
    properties:
      drop_text:
        description: DropText also gives up the text of further repeats, unless they are fatal.
        type: boolean
      per_minute:
        description: PerMinute is how many dumps of one fingerprint and resource get a stack trace and groups each minute.
        type: integer
description: Config holds the processor's settings. The defaults suit nearly everyone. Sizes are in bytes.
type: object
properties:
  context_lines:
    description: ContextLines is how many of a process's last lines go with its death.
    type: integer
  exits:
    description: Exits reports the deaths that print no stack.
    type: boolean
  helpers:
    description: Helpers are packages or functions of the user's own that only fail for their caller, which is then blamed.
    type: array
    items:
      type: string
  idle_timeout:
    description: IdleTimeout reports a dump that has had no line for this long, and lets go of a tentative start.
    type: string
    x-customType: time.Duration
    format: duration
  keep_original:
    description: KeepOriginal lets every record pass at once, and only adds the summary records.
    type: boolean
  limits:
    $ref: limits_config
  max_record_size:
    description: MaxRecordSize is the largest body that gocrash emits. A longer text leaves in parts.
    type: integer
  max_stacks:
    description: 'MaxStacks is how many of a dump''s groups get a gocrash.stack record: those that a finding names, and then the largest.'
    type: integer
  max_text_size:
    description: MaxTextSize gives up a dump's text beyond this size. With 0, all is kept.
    type: integer
  metadata_keys:
    description: MetadataKeys are the client metadata that tell tenants apart.
    type: array
    items:
      type: string
  modules:
    description: Modules are the import path prefixes of the user's own code, which is preferred as the culprit.
    type: array
    items:
      type: string
  release_field:
    description: ReleaseField is the field of a program's own records that names its version.
    type: string
  repeats:
    $ref: repeats_config
  repositories:
    description: Repositories gives a module path, or a build's directory, the address of its repository.
    type: object
    additionalProperties:
      type: string
  resume_timeout:
    description: ResumeTimeout is how long a dump that was cut keeps its place. With 0, it keeps none.
    type: string
    x-customType: time.Duration
    format: duration
  storage:
    description: Storage names a storage extension in which held lines outlive a kill.
    x-pointer: true
    x-customType: go.opentelemetry.io/collector/component.id
  stream_attributes:
    description: StreamAttributes are the attributes, and the keys of a map body, that tell streams apart.
    type: array
    items:
      type: string
  text_fields:
    description: TextFields are the keys of a map body, and the attributes, that may hold a dump's text.
    type: array
    items:
      type: string
