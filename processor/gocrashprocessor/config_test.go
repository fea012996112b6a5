package gocrashprocessor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/otel-gocrash/gocrash/processor/gocrashprocessor/internal/metadata"
)

func configOf(t *testing.T, yaml string) *Config {
	t.Helper()
	retrieved, err := confmap.NewRetrievedFromYAML([]byte(yaml))
	require.NoError(t, err)
	conf, err := retrieved.AsConf()
	require.NoError(t, err)
	config, _ := createDefaultConfig().(*Config)
	require.NoError(t, conf.Unmarshal(config))
	return config
}

func TestWrongSettingsAreNamed(t *testing.T) {
	require.NoError(t, configOf(t, "{}").Validate())
	for yaml, want := range map[string]string{
		"idle_timeout: 0s":                "idle_timeout must be at least 1ms, not 0s",
		"max_record_size: 10":             "max_record_size must be from 1024 to 2097152, not 10",
		"max_stacks: -1":                  "max_stacks must be from 0 to 1000, not -1",
		"text_fields: [log, '']":          "text_fields must hold names, and entry 2 is empty",
		"metadata_keys: [Tenant, tenant]": `metadata_keys must hold each name once, and has "tenant" twice`,
		"repeats: {per_minute: 0}":        "repeats::per_minute must be at least 1, not 0",
		"repositories: {shop: acme/shop}": `repositories must give the module "shop" an address such as https://git.example.com/acme/shop`,
		"limits: {memory: 64}":            "limits::memory must be at least 1048576, not 64",
	} {
		assert.EqualError(t, configOf(t, yaml).Validate(), want)
	}
}

func TestAListReplacesItsDefault(t *testing.T) {
	assert.Equal(t, []string{"pid"}, configOf(t, "stream_attributes: [pid]").StreamAttributes)
}

func TestMissingStorageStopsTheStart(t *testing.T) {
	p, err := NewFactory().CreateLogs(t.Context(), processortest.NewNopSettings(metadata.Type), configOf(t, "storage: file_storage/x"), consumertest.NewNop())
	require.NoError(t, err)
	require.ErrorContains(t, p.Start(t.Context(), host{}), `storage must name a storage extension that is listed under service::extensions, and "file_storage/x" is none`)
	require.NoError(t, p.Shutdown(t.Context()))
}
