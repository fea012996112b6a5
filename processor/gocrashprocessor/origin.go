package gocrashprocessor

import (
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/record"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
	"github.com/otel-gocrash/gocrash/internal/runs"
)

// maxOtherBody is the largest body that is kept as an attribute when the text stood elsewhere.
const maxOtherBody = 8 << 10

// An origin is a dump's first record without any copy of the text: what its records inherit.
type origin struct {
	ownRecord
	seq       runs.Seq
	field     field  // where the text stood
	otherBody string // the body, if that was elsewhere
	asBytes   bool
}

// newOrigin also returns what the journal needs to feed the record again: all of it but its text.
func (k *streamSink) newOrigin(seq runs.Seq, at location, f field) (_ *origin, blank plog.Logs) {
	o := &origin{ownRecord: own(at), seq: seq, field: f}
	lr := o.record
	value, _ := f.in(lr)
	text, _ := textOf(value)
	o.asBytes = value.Type() == pcommon.ValueTypeBytes
	record.Disown(lr)
	f.set(lr, "")
	lr.Attributes().RemoveIf(func(key string, value pcommon.Value) bool {
		// A parser before us may have left the body's text in an attribute too.
		return f.inBody && k.roles.isText(key) && value.Type() == pcommon.ValueTypeStr && isCopy(value.Str(), text)
	})
	record.Prune(lr)
	record.Stamp(lr, time.Now())
	if k.out.store.isOpen() {
		stored := own(o.location)
		// An attribute that Prune has copied from a map body would give the record another stream.
		stored.record.Attributes().RemoveIf(func(key string, _ pcommon.Value) bool {
			_, had := at.record.Attributes().Get(key)
			return !had
		})
		blank = stored.logs
	}

	f.remove(lr)
	o.otherBody = lr.Body().AsString()
	if otlp.EscapedSize(o.otherBody) > maxOtherBody {
		k.sendRest(at, f)
		o.otherBody = ""
	}
	lr.Body().SetStr("")
	o.measure()
	return o, blank
}

// sendRest sends on, as an ordinary record, what a record holds beside a dump's text.
func (k *streamSink) sendRest(at location, f field) {
	if !k.stream.linesPass {
		rest := own(at)
		f.remove(rest.record)
		rest.measure()
		k.send(parcel{ownRecord: rest})
	}
}

// isCopy reports whether text holds value, perhaps with escapes: its first and last words must be there.
func isCopy(value, text string) bool {
	const sample = 256
	isBreak := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"\/<>&`, r) }
	head := strings.FieldsFunc(value[:min(len(value), sample)], isBreak)
	tail := strings.FieldsFunc(value[max(0, len(value)-sample):], isBreak)
	for _, word := range append(head, tail...) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
