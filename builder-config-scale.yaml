# builder-config.yaml plus the load_balancing exporter and Kafka, for deploy/scale, and syslog, Fluent Forward and transform.
# `make build-scale` turns it into bin/otelcol-gocrash-scale, with the version of builder-config.yaml.
dist:
  name: otelcol-gocrash-scale
  description: OpenTelemetry Collector with gocrash, load balancing, Kafka, syslog and Fluent Forward
  output_path: ./.build/otelcol-gocrash-scale

receivers:
  - gomod: github.com/otel-gocrash/gocrash v0.0.0
    import: github.com/otel-gocrash/gocrash/receiver/gocrashreceiver
    name: gocrashreceiver
    path: ./
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/filelogreceiver v0.165.0
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/kafkareceiver v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/syslogreceiver v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/fluentforwardreceiver v0.165.0

processors:
  - gomod: github.com/otel-gocrash/gocrash v0.0.0
    import: github.com/otel-gocrash/gocrash/processor/gocrashprocessor
    name: gocrashprocessor
    path: ./
  - gomod: go.opentelemetry.io/collector/processor/batchprocessor v0.165.0
  - gomod: go.opentelemetry.io/collector/processor/memorylimiterprocessor v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/processor/redactionprocessor v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/processor/transformprocessor v0.165.0

connectors:
  - gomod: github.com/otel-gocrash/gocrash v0.0.0
    import: github.com/otel-gocrash/gocrash/connector/gocrashconnector
    name: gocrashconnector
    path: ./

exporters:
  - gomod: github.com/otel-gocrash/gocrash v0.0.0
    import: github.com/otel-gocrash/gocrash/exporter/gocrashsentryexporter
    name: gocrashsentryexporter
    path: ./
  - gomod: go.opentelemetry.io/collector/exporter/otlpexporter v0.165.0
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.165.0
  - gomod: go.opentelemetry.io/collector/exporter/debugexporter v0.165.0
  - gomod: go.opentelemetry.io/collector/exporter/nopexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/fileexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/prometheusexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/kafkaexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/loadbalancingexporter v0.164.1

extensions:
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/extension/healthcheckextension v0.165.0

providers:
  - gomod: go.opentelemetry.io/collector/confmap/provider/fileprovider v1.71.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/envprovider v1.71.0
  - gomod: go.opentelemetry.io/collector/confmap/provider/yamlprovider v1.71.0

converters:
  - gomod: github.com/otel-gocrash/gocrash v0.0.0
    import: github.com/otel-gocrash/gocrash/converter/gocrashconverter
    name: gocrashconverter
    path: ./
