$defs:
  target:
    description: A Target is a program that serves /debug/pprof.
    type: object
    properties:
      endpoint:
        description: Endpoint is its base address, such as http://shop:6060. Each address of the host's name is watched.
        type: string
      service_name:
        description: ServiceName is the service.name of its records. The default is the endpoint's host.
        type: string
description: Config holds the receiver's settings.
type: object
properties:
  collection_interval:
    description: CollectionInterval is the time from one poll of an address to the next.
    type: string
    x-customType: time.Duration
    format: duration
  targets:
    description: Targets are the programs to watch. There are none by default.
    type: array
    items:
      $ref: target
allOf:
  - x-customType: go.opentelemetry.io/collector/config/confighttp.client_config
