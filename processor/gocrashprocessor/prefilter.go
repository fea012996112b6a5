package gocrashprocessor

import (
	"context"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

// prefilter divides the batch into runs, and notes the records in which a dump may start.
// It is all that an ordinary record costs, and allocates nothing.
func (p *crashProcessor) prefilter(ctx context.Context, b *batch) {
	b.tenant = p.fields.tenantKey(ctx)
	for _, resource := range b.logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			p.prefilterScope(b, resource, scope)
		}
	}
}

func (p *crashProcessor) prefilterScope(b *batch, resource plog.ResourceLogs, scope plog.ScopeLogs) {
	base := scopeKey(b.tenant, resource, scope)
	var (
		current    *run
		lastSource streamKey
	)
	for i, lr := range scope.LogRecords().All() {
		var s scanned
		p.fields.scan(lr, &b.sources, &s)
		if i == 0 || s.source != lastSource {
			lastSource = s.source
			if key := base + p.fields.platformSource(lr, &s); i == 0 || key != current.key {
				b.runs = append(b.runs, run{key: key, resource: resource, scope: scope, inScope: i, start: len(b.lines)})
				current = &b.runs[len(b.runs)-1]
			}
		}
		if s.mayStart {
			current.mayStart = true
			b.starts = append(b.starts, len(b.lines))
		}
		b.lines = append(b.lines, s.line)
		current.end = len(b.lines)
	}
}

// scanned is what one pass over a record's fields finds.
type scanned struct {
	line     lastlines.Line // the body's text, or else the first text field's
	source   streamKey      // a hash of its stream attributes
	mayStart bool
	hasLevel bool
}

func mayStart(text string) bool { return engine.Glance(text) != engine.Ordinary }

func (r *fieldReader) scan(lr plog.LogRecord, sources *sourceHasher, s *scanned) {
	body := lr.Body()
	if s.line.Text = body.Str(); s.line.Text == "" {
		if body.Type() == pcommon.ValueTypeMap {
			r.scanMap(body.Map(), sources, s)
		} else {
			s.line.Text, _ = textOf(body)
			s.mayStart = mayStart(s.line.Text)
		}
	} else {
		s.mayStart = mayStart(s.line.Text)
	}
	r.scanMap(lr.Attributes(), sources, s)
}

func (r *fieldReader) scanMap(m pcommon.Map, sources *sourceHasher, s *scanned) {
	for key, value := range m.All() {
		role := r.roles.of(key)
		if role == nil {
			continue
		}
		if role.text {
			s.addText(value)
		}
		if channel := role.channelIn(value); channel != "" {
			s.line.Channel = channel
			s.source += hashString(channel)
		} else if role.source > 0 {
			s.source += sources.hash(role.source, value)
		}
		s.hasLevel = s.hasLevel || role.level
	}
}

func (s *scanned) addText(value pcommon.Value) {
	text, _ := textOf(value)
	if s.line.Text == "" {
		s.line.Text = text
	}
	// A logger's stack has no word of its own: the record's level says what it is.
	s.mayStart = s.mayStart || mayStart(text) || strings.Contains(text, "\n\t")
}
