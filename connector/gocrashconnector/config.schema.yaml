$defs:
  temporality:
    description: Temporality says whether a sum reports its total or what it gained since it was last sent.
    type: string
description: Config holds the connector's settings. The defaults are right for nearly everyone.
type: object
properties:
  dimensions:
    description: Dimensions names attributes of the record or its resource, or MetadataKeys, to add to each point.
    type: array
    items:
      type: string
  flush_interval:
    description: FlushInterval is how often live series are sent, and how long a new cumulative one shows 0. Keep it above the scrape interval.
    type: string
    x-customType: time.Duration
    format: duration
  max_record_age:
    description: MaxRecordAge ignores older dumps, so that a backfill pages nobody. Zero counts them all.
    type: string
    x-customType: time.Duration
    format: duration
  max_series:
    description: MaxSeries caps each tenant's series. Further ones fold into overflow series.
    type: integer
  message_in_title:
    description: MessageInTitle lets the label with a bug's title hold words of the log's message.
    type: boolean
  metadata_cardinality_limit:
    description: MetadataCardinalityLimit caps the tenants. Further ones share overflow series with no metadata.
    type: integer
  metadata_keys:
    description: MetadataKeys names the client metadata that tells tenants apart.
    type: array
    items:
      type: string
  per_bug:
    description: PerBug adds metrics that name each bug, its release and its place.
    type: boolean
  series_expiration:
    description: SeriesExpiration is how long a series is still sent after its last dump.
    type: string
    x-customType: time.Duration
    format: duration
  storage:
    description: Storage names an extension that keeps pending counts and recent dumps' ids across a restart.
    x-pointer: true
    x-customType: go.opentelemetry.io/collector/component.id
  temporality:
    description: Temporality applies to the sums.
    $ref: temporality
