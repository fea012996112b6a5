package gocrashconnector

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
)

func load(t *testing.T, settings raw) *Config {
	t.Helper()
	cfg := createDefaultConfig().(*Config)
	require.NoError(t, confmap.NewFromStringMap(settings).Unmarshal(cfg))
	return cfg
}

func TestEverySetting(t *testing.T) {
	cfg := load(t, raw{
		"flush_interval": "1m", "temporality": "delta", "dimensions": []any{"service.version"}, "max_record_age": "1h",
		"max_series": 5, "series_expiration": "2h", "metadata_keys": []any{"x-tenant"}, "metadata_cardinality_limit": 7,
		"per_bug": true, "storage": "file_storage",
	})
	require.NoError(t, cfg.Validate())
	assert.Equal(t, &Config{
		FlushInterval: time.Minute, Temporality: Delta, Dimensions: []string{"service.version"}, MaxRecordAge: time.Hour,
		MaxSeries: 5, SeriesExpiration: 2 * time.Hour, MetadataKeys: []string{"x-tenant"}, MetadataCardinalityLimit: 7,
		PerBug: true, Storage: &storageID,
	}, cfg)
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for want, settings := range map[string]raw{
		"flush_interval must be a positive duration, such as 30s, got 0s":           {"flush_interval": "0s"},
		`temporality must be cumulative or delta, got "daily"`:                      {"temporality": "daily"},
		"max_record_age must be a positive duration, or 0 for no limit, got -1s":    {"max_record_age": "-1s"},
		"max_series must be at least 1, got 0":                                      {"max_series": 0},
		"series_expiration must be longer than flush_interval, got 30s":             {"series_expiration": "30s"},
		"metadata_cardinality_limit must be at least 1, got 0":                      {"metadata_cardinality_limit": 0},
		"dimensions must list names, got an empty one":                              {"dimensions": []any{""}},
		`dimensions must list each name once, got "a_b" again`:                      {"dimensions": []any{"a.b", "a_b"}},
		`dimensions must not list "gocrash_type", which the metrics use already`:    {"dimensions": []any{"gocrash_type"}},
		`dimensions must not list "gocrash.release", which the metrics use already`: {"dimensions": []any{"gocrash.release"}, "per_bug": true},
		`metadata_keys must list each name once, got "x-tenant" again`:              {"metadata_keys": []any{"X-Tenant", "x-tenant"}},
	} {
		assert.EqualError(t, load(t, settings).Validate(), want)
	}
}
