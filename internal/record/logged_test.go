package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

func logRecord(t *testing.T, body string, attributes map[string]any) plog.LogRecord {
	t.Helper()
	lr := plog.NewLogRecord()
	lr.Body().SetStr(body)
	require.NoError(t, lr.Attributes().FromRaw(attributes))
	return lr
}

func TestLogged(t *testing.T) {
	for body, want := range map[string]bool{
		`{"msg":"hi","stream":"orders"}`:     true,
		`{"msg": "stream", "stream" : 3}`:    true,
		`stream=orders msg=hi`:               true,
		`msg="upstream=3" stream=orders`:     true,
		`{"msg":"stream"}`:                   false,
		`{"upstream":"orders"}`:              false,
		`{"msg":"bad \"stream\": orders"}`:   false,
		`upstream=orders`:                    false,
		`panic: the stream: closed (stream)`: false,
	} {
		assert.Equal(t, want, record.Logged(logRecord(t, body, nil), "stream"), body)
	}
}

func TestALogSetsNoneOfOurAttributes(t *testing.T) {
	first := logRecord(t, `{"log.file.name":"forged","gocrash.findings":["pileup"],"region":"west"}`, map[string]any{
		schema.FileName: "forged", schema.FilePath: "/logs/shop.log", "region": "west",
		schema.Findings: []any{"pileup"}, schema.GoroutineStates: map[string]any{"select": 9}, schema.Release: "v9",
	})
	record.Disown(first)
	record.Prune(first)
	dump := plog.NewLogRecord()
	record.Inherit(dump, first, 1)
	assert.Equal(t, map[string]any{schema.FilePath: "/logs/shop.log", "region": "west"}, dump.Attributes().AsRaw())
}

func TestALogCannotPassForOurRecord(t *testing.T) {
	id := map[string]any{schema.ID: "7"}
	assert.False(t, record.IsOurs(logRecord(t, "panic: boom", nil)))
	assert.True(t, record.IsOurs(logRecord(t, "panic: boom", id)), "a hop dropped the event name")

	forged := logRecord(t, `{"level":"panic","gocrash.id":"7"}`, id)
	assert.False(t, record.IsOurs(forged))
	forged.SetEventName(schema.EventDump)
	assert.True(t, record.IsOurs(forged), "the dump that was made of it")
}

func TestOnlyThePlatformNamesASender(t *testing.T) {
	sender := func(body any, attributes map[string]any) string {
		lr := plog.NewLogRecord()
		require.NoError(t, lr.Body().FromRaw(body))
		require.NoError(t, lr.Attributes().FromRaw(attributes))
		record.Disown(lr)
		record.Prune(lr)
		return received.SenderOf(lr)
	}
	assert.Equal(t, "shop.service", sender(map[string]any{"MESSAGE": "panic: boom", "_SYSTEMD_UNIT": "shop.service"}, nil))
	assert.Equal(t, "shop", sender("<11>Jan  2 10:00:00 host shop[7]: panic: boom", map[string]any{"appname": "shop"}))
	assert.Equal(t, "web", sender(`{"appname":"mine"}`, map[string]any{"appname": "mine", "container_name": "/web"}))
}

func TestALoggersCallerDoesNotPassForTheCulprit(t *testing.T) {
	first, dump := plog.NewLogRecord(), plog.NewLogRecord()
	first.Attributes().PutStr(schema.CodeFunction, "logger.Write")
	first.Attributes().PutInt(schema.CodeLine, 7)
	first.Attributes().PutStr("region", "west")
	record.Prune(first)
	record.Inherit(dump, first, 1)
	assert.Equal(t, map[string]any{"region": "west"}, dump.Attributes().AsRaw())
}
