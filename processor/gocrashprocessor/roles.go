package gocrashprocessor

import (
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

// channelKeys are file_log's, Fluent Bit's and that of Docker's fluentd driver.
var channelKeys = []string{"log.iostream", "stream", "source"}

// A role is what a key means among a record's attributes, or in its map body.
type role struct {
	key                  string
	text, channel, level bool
	ours                 bool // only gocrash's own records should have it
	source               int  // its place in stream_attributes, from 1
}

func (r *role) channelIn(value pcommon.Value) logline.Channel {
	if r.channel {
		if channel := logline.ChannelOf(value.Str()); channel.String() == value.Str() { // another word may name a stream
			return channel
		}
	}
	return logline.NoChannel
}

func (r *role) namesSource(value pcommon.Value) bool {
	return r.source > 0 && r.channelIn(value) == logline.NoChannel
}

// hash returns a stream attribute's share of a stream's key. A channel has none.
func (r *role) hash(value pcommon.Value) streamKey {
	if !r.namesSource(value) {
		return 0
	}
	if r.key == schema.FilePath || r.key == schema.FileName {
		return mix(streamKey(r.source), hashString(beforeRotation(value.Str())))
	}
	return mix(streamKey(r.source), hashValue(value))
}

// beforeRotation returns 0.log for the kubelet's 0.log.20260102-150405, which is the same run's log.
func beforeRotation(file string) string {
	at := len(file) - len(".20260102-150405")
	if at > 0 && strings.HasSuffix(file[:at+1], ".log.") && strings.Trim(file[at+1:], "0123456789") == "-" {
		return file[:at]
	}
	return file
}

// A roleTable is indexed by a key's length, which for the usual keys is quicker than a hash.
type roleTable [32][]*role

func newRoleTable(config *Config) *roleTable {
	t := new(roleTable)
	for _, key := range config.TextFields {
		t.add(key).text = true
	}
	for i, key := range config.StreamAttributes {
		t.add(key).source = i + 1
	}
	for _, key := range channelKeys {
		t.add(key).channel = true
	}
	for _, key := range logline.LevelKeys { // a level shows that a logger wrote a record, and not a shipper that wraps lines
		t.add(key).level = true
	}
	t.add(schema.ID).ours = true
	return t
}

func (t *roleTable) add(key string) *role {
	r := t.of(key)
	if r == nil {
		r = &role{key: key}
		t[len(key)%len(t)] = append(t[len(key)%len(t)], r)
	}
	return r
}

// of returns nil for a key that has no role.
func (t *roleTable) of(key string) *role {
	for _, r := range t[len(key)%len(t)] {
		if r.key == key || r.level && strings.EqualFold(r.key, key) {
			return r
		}
	}
	return nil
}

func (t *roleTable) isText(key string) bool {
	r := t.of(key)
	return r != nil && r.text
}
