package gocrashprocessor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// A reader makes the driver's lines of records. All batches share it.
type reader struct {
	config     *Config
	roles      *roleTable
	textFields []field
	driver     *driver.Driver
	out        *emitter
	lastSeq    atomic.Uint64
}

// reserveSeqs returns the first of count numbers that no other record has.
func (r *reader) reserveSeqs(count int) runs.Seq {
	return runs.Seq(r.lastSeq.Add(uint64(count)) - uint64(count) + 1)
}

// prefilter divides the batch into spans, and makes a line of each record.
// It is all that an ordinary record costs, and allocates nothing.
func (b *batch) prefilter(ctx context.Context) {
	count := b.logs.LogRecordCount()
	b.tenant, b.firstSeq, b.lines = b.tenantKey(ctx), b.reserveSeqs(count), slices.Grow(b.lines, count)
	// Iterators would deepen the stack, which file_log's new goroutine for each file must then grow.
	for i := range b.logs.ResourceLogs().Len() {
		resource := b.logs.ResourceLogs().At(i)
		for j := range resource.ScopeLogs().Len() {
			b.divide(resource, resource.ScopeLogs().At(j))
		}
	}
	for i := range b.spans {
		b.mark(ctx, i)
	}
	b.out.keeper.skipReread(b)
}

// divide reads no line's text. In a loop this short, the CPU waits for the memory of many records at once.
func (b *batch) divide(resource plog.ResourceLogs, scope plog.ScopeLogs) {
	base, records := scopeKey(b.tenant, resource, scope), scope.LogRecords()
	first, arrived := len(b.lines), b.now.UnixNano()
	b.lines = b.lines[:first+records.Len()]
	var (
		current *span
		last    scanned // the last record whose fields were not those of the one before
	)
	for index := first; index < len(b.lines); index++ {
		lr, line := records.At(index-first), &b.lines[index]
		line.Text, line.Marks, line.Number, line.Time, line.Arrived = lr.Body().Str(), 0, b.firstSeq+runs.Seq(index), int64(lr.Timestamp()), arrived
		if line.Text == "" || !last.repeatedBy(lr.Attributes()) {
			source, hadLevel := last.source, last.hasLevel
			b.scan(lr, &last)
			line.Text, line.Marks = last.text, last.marks
			if current == nil || last.source != source || last.hasLevel != hadLevel {
				if key := base + b.platformSource(lr, &last); current == nil || key != current.key {
					b.spans = append(b.spans, span{key: key, resource: resource, scope: scope, inScope: index - first, start: index, fresh: index, plain: true})
					current = &b.spans[len(b.spans)-1]
				}
			}
			current.plain = current.plain && last.plain
		}
		line.Channel, current.end = last.channel, index+1
	}
}

// mark scans the lines of a span.
func (b *batch) mark(ctx context.Context, i int) {
	s := &b.spans[i]
	lines := b.lines[s.start:s.end]
	var marks runs.Marks
	for i := range lines {
		lines[i].Marks |= b.driver.Mark(lines[i].Text)
		marks |= lines[i].Marks
	}
	b.hasMention = b.hasMention || marks&runs.Mention != 0
	var before runs.Marks
	if driver.Wakes(&lines[0], runs.Mention) {
		before = b.marksBefore(i)
	}
	for i := 0; before|marks != 0 && i < len(lines) && !s.wakes; i++ {
		s.wakes, before = driver.Wakes(&lines[i], before), lines[i].Marks
	}
	if b.config.Exits {
		b.noteEvidence(ctx, s)
	}
}

// noteEvidence keeps what a span may tell of a death, for its records are gone when that is read.
func (b *batch) noteEvidence(ctx context.Context, s *span) {
	if !b.driver.Runs.Knows(runs.Key(s.key)) {
		s.newcomer = b.newNewcomer(b.tenantOf(ctx), s.key, s.at(s.start))
	}
	for index := s.start; index < s.end; index++ {
		if line, at := &b.lines[index], s.at(index); line.Marks&runs.MayTell != 0 || at.record.SeverityNumber() >= plog.SeverityNumberFatal {
			line.Clue, s.hasClue, b.hasClue = b.newClue(b.tenantOf(ctx), s.key, at), true, true
		}
	}
}

// marksBefore returns those of the line before a span's first in its stream.
func (b *batch) marksBefore(span int) runs.Marks {
	key := b.spans[span].key
	for i := span - 1; i >= 0 && b.hasMention; i-- {
		if b.spans[i].key == key {
			return b.lines[b.spans[i].end-1].Marks
		}
	}
	return b.driver.Runs.LastMarks(runs.Key(key))
}

// scanned is what one pass over a record's fields finds.
type scanned struct {
	text     string     // the body, or else the first text field
	marks    runs.Marks // of its other text fields
	source   streamKey  // a hash of its stream attributes
	channel  logline.Channel
	hasLevel bool
	isDeadly bool // that level is panic or fatal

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

func (r *reader) scan(lr plog.LogRecord, s *scanned) {
	s.text, s.marks, s.source, s.channel, s.hasLevel, s.isDeadly = "", 0, 0, logline.NoChannel, false, false
	body := lr.Body()
	if body.Type() == pcommon.ValueTypeMap {
		r.scanMap(body.Map(), s)
		if s.isDeadly {
			s.text = body.AsString() // its message alone would not show that
		}
	} else {
		s.text, _ = textOf(body)
	}
	r.scanMap(lr.Attributes(), s)
	s.plain = s.plain && body.Type() == pcommon.ValueTypeStr
}

func (r *reader) scanMap(m pcommon.Map, s *scanned) {
	s.plain, s.count = m.Len() <= len(s.attributes), 0
	for key, value := range m.All() {
		source := ""
		if role := r.roles.of(key); role != nil {
			if role.text {
				r.scanText(value, s)
			}
			if role.source > 0 || role.channel {
				source = value.Str()
				s.source += role.hash(value)
				s.channel = cmp.Or(s.channel, role.channelIn(value))
				s.plain = s.plain && source != ""
			}
			if role.level {
				s.hasLevel, s.isDeadly = true, s.isDeadly || logline.LevelOf(value.Str()) >= logline.LevelPanic
			}
			s.plain = s.plain && !role.ours
		}
		if s.plain {
			s.attributes[s.count].key, s.attributes[s.count].source = key, source
			s.count++
		}
	}
}

func (r *reader) scanText(value pcommon.Value, s *scanned) {
	text, _ := textOf(value)
	if s.text != "" {
		s.marks |= r.driver.Mark(text)
	}
	s.plain, s.text = false, cmp.Or(s.text, text)
	// A logger's stack has no word of its own: the record's level says what it is.
	if strings.Contains(text, "\n\t") {
		s.marks |= runs.MayStart
	}
}
