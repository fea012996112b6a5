package gocrashprocessor

import (
	"context"
	"hash/maphash"
	"math"
	"strings"

	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/record"
)

// A streamKey is a hash of all that tells streams apart. Its parts add up, so their order does not matter.
// The seed is random, so a sender cannot aim at another's key.
type streamKey uint64

var seed = maphash.MakeSeed()

func hashString(s string) streamKey { return streamKey(maphash.String(seed, s)) }

func hashValue(value pcommon.Value) streamKey {
	switch value.Type() {
	case pcommon.ValueTypeStr:
		return hashString(value.Str())
	case pcommon.ValueTypeInt:
		return streamKey(maphash.Comparable(seed, value.Int()))
	case pcommon.ValueTypeDouble:
		return streamKey(maphash.Comparable(seed, math.Float64bits(value.Double())))
	case pcommon.ValueTypeMap:
		return hashMap(value.Map())
	case pcommon.ValueTypeSlice:
		var key streamKey
		for _, item := range value.Slice().All() {
			key = mix(key, hashValue(item))
		}
		return key
	default:
		return hashString(value.AsString())
	}
}

// mix hashes a name and a value together.
func mix(name, value streamKey) streamKey {
	return streamKey(maphash.Comparable(seed, [2]streamKey{name, value}))
}

func hashMap(m pcommon.Map) (sum streamKey) {
	for key, value := range m.All() {
		sum += mix(hashString(key), hashValue(value))
	}
	return sum
}

func scopeKey(tenant streamKey, resource plog.ResourceLogs, scope plog.ScopeLogs) streamKey {
	key := tenant
	for name, value := range resource.Resource().Attributes().All() {
		// journald cannot name the executable of a line that it reads after the process has died.
		if !strings.HasPrefix(name, "process.") || name == "process.pid" {
			key += mix(hashString(name), hashValue(value))
		}
	}
	s := scope.Scope()
	return streamKey(maphash.Comparable(seed, [...]streamKey{key, hashString(s.Name()), hashString(s.Version()), hashMap(s.Attributes())}))
}

// platformSource returns the source of a scanned record.
func (r *reader) platformSource(lr plog.LogRecord, s *scanned) (source streamKey) {
	if !s.hasLevel || s.source == 0 {
		return s.source
	}
	r.platformNames(lr, func(role *role, value pcommon.Value) { source += role.hash(value) })
	return source
}

// platformNames visits the fields that name a record's stream. It leaves out a logger's own, which a parser
// upstream has split off: the same program's plain lines lack them, and are of the same stream.
func (r *reader) platformNames(lr plog.LogRecord, visit func(*role, pcommon.Value)) {
	hasLevel, parsed, named := false, false, false
	for key := range lr.Attributes().All() {
		if logline.IsLevelKey(key) {
			hasLevel, parsed = true, parsed || record.Logged(lr, key)
		}
	}
	for key, value := range lr.Attributes().All() {
		if role := r.roles.of(key); role != nil && role.namesSource(value) && (!parsed || !record.Logged(lr, key)) {
			visit(role, value)
			named = true
		}
	}
	if lr.Body().Type() != pcommon.ValueTypeMap {
		return
	}
	for key := range lr.Body().Map().All() {
		if named && !hasLevel && logline.IsLevelKey(key) {
			return
		}
	}
	for key, value := range lr.Body().Map().All() {
		if role := r.roles.of(key); role != nil && role.namesSource(value) {
			visit(role, value)
		}
	}
}

// A tenant is the client metadata that metadata_keys names.
type tenant struct {
	key      streamKey
	metadata map[string][]string
}

func (r *reader) tenantKey(ctx context.Context) (key streamKey) {
	for _, name := range r.config.MetadataKeys {
		key = mix(key, hashString(name))
		for _, value := range client.FromContext(ctx).Metadata.Get(name) {
			key = mix(key, hashString(value))
		}
	}
	return key
}

func (r *reader) tenantOf(ctx context.Context) tenant {
	t := tenant{key: r.tenantKey(ctx)}
	for _, name := range r.config.MetadataKeys {
		if values := client.FromContext(ctx).Metadata.Get(name); len(values) > 0 {
			if t.metadata == nil {
				t.metadata = map[string][]string{}
			}
			t.metadata[name] = values
		}
	}
	return t
}

// context returns ctx with the tenant's metadata, and with nothing of another client's.
func (t tenant) context(ctx context.Context) context.Context {
	return client.NewContext(ctx, client.Info{Metadata: client.NewMetadata(t.metadata)})
}
