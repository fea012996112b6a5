# The distribution that `make build` turns into bin/otelcol-gocrash.
dist:
  name: otelcol-gocrash
  description: OpenTelemetry Collector with gocrash
  # The release's version is set here alone. `make generate` copies it to deploy/ and the docs.
  version: 0.2.0
  output_path: ./.build/otelcol-gocrash

receivers:
  - gomod: github.com/otel-gocrash/gocrash v0.0.0
    import: github.com/otel-gocrash/gocrash/receiver/gocrashreceiver
    name: gocrashreceiver
    path: ./
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/receiver/filelogreceiver v0.165.0
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.165.0

processors:
  - gomod: github.com/otel-gocrash/gocrash v0.0.0
    import: github.com/otel-gocrash/gocrash/processor/gocrashprocessor
    name: gocrashprocessor
    path: ./
  - gomod: go.opentelemetry.io/collector/processor/batchprocessor v0.165.0
  - gomod: go.opentelemetry.io/collector/processor/memorylimiterprocessor v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/processor/redactionprocessor v0.165.0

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
