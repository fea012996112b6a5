package gocrashprocessor

import (
	"cmp"
	"context"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/engine"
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
	if len(b.runs) > 0 {
		b.firstSeq = p.reserveSeqs(b.runs[len(b.runs)-1].end)
	}
	for i := range b.runs {
		if p.exits != nil {
			p.noteWitnesses(ctx, b, &b.runs[i])
		}
		p.noteTail(b, &b.runs[i])
	}
}

func (p *crashProcessor) prefilterScope(b *batch, resource plog.ResourceLogs, scope plog.ScopeLogs) {
	base, records := scopeKey(b.tenant, resource, scope), scope.LogRecords()
	var (
		current *run
		last    scanned // the last record whose fields were not those of the one before
	)
	for i := range records.Len() {
		lr := records.At(i)
		var hint engine.Hint
		if body := lr.Body().Str(); body != "" && last.repeatedBy(lr.Attributes()) {
			hint = engine.Prefilter(body)
		} else {
			source := last.source
			p.fields.scan(lr, &last)
			if hint = last.hint; current == nil || last.source != source {
				current = b.runOf(base+p.fields.platformSource(lr, &last), current, resource, scope, i)
			}
			current.uniform, current.channel = current.end == current.start && last.plain, last.channel
		}
		switch {
		case hint == engine.MayStart:
			b.addStart(current, false)
		case current.end == current.start && p.mentions.has(current.key) || current.endsInMention:
			if engine.MayFollowMention(p.fields.text(lr)) {
				b.addStart(current, true)
			}
		}
		if current.endsInMention = hint == engine.Mention; current.endsInMention {
			p.mentions.note(current.key, true) // for a later run of this batch
		}
		current.end++
	}
}

// addStart notes that a dump may start in a run's next record.
func (b *batch) addStart(r *run, follows bool) {
	r.mayStart = true
	b.starts = append(b.starts, possibleStart{r.end, follows})
}

// runOf returns current if it has the key, and else begins a run with the scope's record i.
func (b *batch) runOf(key streamKey, current *run, resource plog.ResourceLogs, scope plog.ScopeLogs, i int) *run {
	if current != nil && current.key == key {
		return current
	}
	start := 0
	if len(b.runs) > 0 {
		start = b.runs[len(b.runs)-1].end
	}
	b.runs = append(b.runs, run{key: key, resource: resource, scope: scope, inScope: i, start: start, end: start})
	return &b.runs[len(b.runs)-1]
}

// scanned is what one pass over a record's fields finds.
type scanned struct {
	hint     engine.Hint
	source   streamKey // a hash of its stream attributes
	channel  string
	hasLevel bool

	// If plain, the record's only text is its body, and these are all its attributes.
	plain      bool
	count      int
	attributes [6]struct{ key, source string } // source is "" unless it may name a stream or a channel
}

// repeatedBy reports whether attributes say the same of a record as the scanned ones did.
// In a file's batch all do, and that is quicker to see than what they mean.
func (s *scanned) repeatedBy(attributes pcommon.Map) bool {
	if !s.plain || attributes.Len() != s.count {
		return false
	}
	for key, value := range attributes.All() {
		i := 0
		for i < s.count && s.attributes[i].key != key { // file_log gives them in any order
			i++
		}
		if i == s.count || s.attributes[i].source != "" && s.attributes[i].source != value.Str() {
			return false
		}
	}
	return true
}

func (r *fieldReader) scan(lr plog.LogRecord, s *scanned) {
	s.hint, s.source, s.channel, s.hasLevel = engine.Ordinary, 0, "", false
	body := lr.Body()
	if body.Type() == pcommon.ValueTypeMap {
		r.scanMap(body.Map(), s)
	} else {
		text, _ := textOf(body)
		s.hint = engine.Prefilter(text)
	}
	r.scanMap(lr.Attributes(), s)
	s.plain = s.plain && body.Type() == pcommon.ValueTypeStr
}

func (r *fieldReader) scanMap(m pcommon.Map, s *scanned) {
	s.plain, s.count = m.Len() <= len(s.attributes), 0
	for key, value := range m.All() {
		source := ""
		if role := r.roles.of(key); role != nil {
			if role.text {
				s.addText(value)
			}
			if role.source > 0 || role.channel {
				source = value.Str()
				s.source += role.hash(value)
				s.channel = cmp.Or(s.channel, role.channelIn(value))
				s.plain = s.plain && source != ""
			}
			s.hasLevel = s.hasLevel || role.level
			s.plain = s.plain && !role.ours
		}
		if s.plain {
			s.attributes[s.count].key, s.attributes[s.count].source = key, source
			s.count++
		}
	}
}

func (s *scanned) addText(value pcommon.Value) {
	text, _ := textOf(value)
	s.plain, s.hint = false, max(s.hint, engine.Prefilter(text))
	// A logger's stack has no word of its own: the record's level says what it is.
	if strings.Contains(text, "\n\t") {
		s.hint = engine.MayStart
	}
}
