# Settings of the collector's schemagen, with which `make generate` writes each config.schema.yaml.
namespace: github.com/otel-gocrash/gocrash
mappings:
  time:
    Duration: {schemaType: string, format: duration}
  component:
    ID: {schemaType: string}
