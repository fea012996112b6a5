package gocrashprocessor

import "go.opentelemetry.io/collector/pdata/plog"

// A location is a record with its resource and scope.
type location struct {
	resource plog.ResourceLogs
	scope    plog.ScopeLogs
	record   plog.LogRecord
}

var sizer plog.ProtoMarshaler

// An ownRecord is a record in logs of its own, which outlives any batch.
type ownRecord struct {
	location
	logs plog.Logs
	size int
}

func own(from location) ownRecord {
	c := copier{logs: plog.NewLogs()}
	r := ownRecord{location: c.add(from), logs: c.logs}
	r.measure()
	return r
}

func (r *ownRecord) measure() {
	const overhead = 512 // of pdata's structures
	r.size = sizer.LogsSize(r.logs) + overhead
}

// A copier copies records into logs. Neighbours keep sharing their resource and scope.
type copier struct {
	logs     plog.Logs
	from, to location
}

func (c *copier) add(from location) location {
	if from.resource != c.from.resource {
		c.to.resource = c.logs.ResourceLogs().AppendEmpty()
		c.to.resource.SetSchemaUrl(from.resource.SchemaUrl())
		from.resource.Resource().CopyTo(c.to.resource.Resource())
	}
	if from.scope != c.from.scope {
		c.to.scope = c.to.resource.ScopeLogs().AppendEmpty()
		c.to.scope.SetSchemaUrl(from.scope.SchemaUrl())
		from.scope.Scope().CopyTo(c.to.scope.Scope())
	}
	c.from, c.to.record = from, c.to.scope.LogRecords().AppendEmpty()
	from.record.CopyTo(c.to.record)
	return c.to
}
