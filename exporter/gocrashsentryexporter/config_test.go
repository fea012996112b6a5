package gocrashsentryexporter

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/config/configopaque"
	"go.opentelemetry.io/collector/confmap"
)

func TestAWrongSettingIsNamedWithoutItsKey(t *testing.T) {
	const (
		good = "https://secret@sentry.example.com/1"
		form = " must look like https://KEY@HOST/PROJECT, but "
	)
	for want, settings := range map[string]raw{
		"dsn" + form + "it is empty":                               {},
		"dsn" + form + "it is no http or https address":            {"dsn": "https://secret@sentry example/1"},
		"dsn" + form + "it has no key":                             {"dsn": "https://sentry.example.com/1"},
		"dsn" + form + "it does not end in a project's number":     {"dsn": "https://secret@sentry.example.com/"},
		"services::till" + form + "it is no http or https address": {"services": raw{"shop": good, "till": "secret"}},

		"endpoint must not be set, because dsn has the address":                             {"dsn": good, "endpoint": "https://sentry.example.com"},
		"sending_queue::batch must not be set, because a tracker takes one event at a time": {"dsn": good, "sending_queue": raw{"batch": raw{}}},
	} {
		cfg := createDefaultConfig().(*Config)
		require.NoError(t, confmap.NewFromStringMap(settings).Unmarshal(cfg))
		assert.EqualError(t, cfg.Validate(), want)
	}
}

func TestDSNs(t *testing.T) {
	for text, want := range map[configopaque.String]string{
		"https://abc@o1.ingest.example.com/42\n":   "https://o1.ingest.example.com/api/42/envelope/",
		"http://abc:old@[::1]:8000/under/here/42/": "http://[::1]:8000/under/here/api/42/envelope/",
	} {
		got, err := parseDSN(text)
		require.NoError(t, err)
		assert.Equal(t, dsn{want, "abc"}, got)
	}
}
