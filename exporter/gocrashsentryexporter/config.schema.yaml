description: Config holds the exporter's settings. One DSN is all that it needs.
type: object
properties:
  dsn:
    description: DSN names the project of every workload that Services does not list.
    x-customType: go.opentelemetry.io/collector/config/configopaque.string
  retry_on_failure:
    x-customType: go.opentelemetry.io/collector/config/configretry.back_off_config
  sending_queue:
    x-optional: true
    x-customType: go.opentelemetry.io/collector/exporter/exporterhelper.queue_batch_config
  services:
    description: Services gives a workload, named NAME or NAMESPACE/NAME, the DSN of its own project.
    type: object
    additionalProperties:
      x-customType: go.opentelemetry.io/collector/config/configopaque.string
allOf:
  - x-customType: go.opentelemetry.io/collector/config/confighttp.client_config
