package unwrap

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A Wrapper is what one source's lines have around their Go text. It is a value: a copy learns apart.
type Wrapper struct {
	channel  logline.Channel
	envelope envelope
	prefix   string
	suffix   string

	varying changes
	ticking logline.Token // in the prefix: the number that changed last without raising doubt
}

// changes are the places in a wrapper where a counter or a name differs, by layer. The prefix stands before the layer after the last.
type changes [MaxDepth + 3]struct{ outer, fields places }

// Learn returns the wrapper of a line whose Go text is line.Text[start:end].
// An end of 0 means that it is not known where the text ends.
func Learn(line *Line, start, end int) Wrapper {
	for strings.HasSuffix(line.Text[:start], `\t`) {
		start -= len(`\t`)
	}
	// CSV quotes only the lines that need it.
	if strings.HasSuffix(line.Text[:start], `,"`) {
		start--
		if end > 0 && strings.HasPrefix(line.Text[end:], `"`) {
			end++
		}
	}
	w := Wrapper{channel: line.Channel, envelope: line.envelope, prefix: line.Text[:min(start, maxAffix)]}
	if end > 0 {
		w.suffix = strings.TrimRight(line.Text[end:min(len(line.Text), end+maxAffix)], " \t\r")
	}
	return w
}

// LearnSuffix is Learn for a line whose text ends at end, or a word later, if another line shows a suffix there.
func LearnSuffix(line *Line, start, end int, other *Line) Wrapper {
	for range 2 {
		if w := Learn(line, start, end); len(cutSuffix(other.Text, w.suffix)) < len(other.Text) {
			return w
		}
		end = min(ascii.SkipSpace(line.Text, end), len(line.Text))
		end += strings.IndexAny(line.Text[end:]+" ", " \t")
	}
	return Learn(line, start, 0)
}

// PrefixEnd returns where the prefix ends in a line whose text, without its indentation, begins at start.
func PrefixEnd(line string, start int) int {
	words := len(strings.TrimRight(line[:start], " \t"))
	if words == 0 {
		return 0
	}
	return min(start, words+1)
}

// Sample returns a line that has the wrapper, and no text.
func (w *Wrapper) Sample() Line {
	return Line{Text: w.prefix, Channel: w.channel, envelope: w.envelope}
}

// Outermost returns the wrapper without the records that it has, and all inside them.
func (w *Wrapper) Outermost() Wrapper {
	if !w.Enveloped() {
		return *w
	}
	return Wrapper{channel: w.channel, prefix: w.envelope[0].outer, varying: changes{w.varying[0]}}
}

// Detach makes the wrapper keep no record alive.
func (w *Wrapper) Detach() {
	w.envelope = slices.Clone(w.envelope)
	for i, l := range w.envelope {
		l.key, l.outer, l.fields = strings.Clone(l.key), strings.Clone(l.outer), slices.Clone(l.fields)
		for j, field := range l.fields {
			l.fields[j].Key, l.fields[j].Value = strings.Clone(field.Key), strings.Clone(field.Value)
		}
		w.envelope[i] = l
	}
	w.prefix, w.suffix = strings.Clone(w.prefix), strings.Clone(w.suffix)
}

// Enveloped reports whether the source's lines stand in a field.
func (w *Wrapper) Enveloped() bool { return len(w.envelope) > 0 }

// leadsTo reports whether the source's lines stand under a key of a record inside around.
func (w *Wrapper) leadsTo(around envelope, key string) bool {
	return len(w.envelope) > len(around) && w.envelope[len(around)].key == key &&
		slices.EqualFunc(around, w.envelope[:len(around)], func(a, b layer) bool { return a.key == b.key })
}

// A Match is a line, as seen through a wrapper.
type Match struct {
	Fit Fit
	// Text is the line without as much of the wrapper as it has. It begins at Start in the line's text.
	Text  string
	Start int

	changed changes
}

// Changes counts the counters and names in which the line differs.
func (m *Match) Changes() (n int) {
	for _, layer := range m.changed {
		n += layer.outer.count() + layer.fields.count()
	}
	return n
}

// Match takes the wrapper off a line.
func (w *Wrapper) Match(line *Line) Match {
	var m Match
	if line.Channel != w.channel {
		m.Fit = Across
	}
	for depth := range max(len(w.envelope), len(line.envelope)) {
		if !w.matchLayer(line, depth, &m) {
			return m
		}
	}
	inner := matchPrefix(w.prefix, w.varying[len(w.envelope)].outer, line.Text)
	m.Fit, m.changed[len(w.envelope)].outer = m.Fit.and(inner.fit), inner.changed
	m.Text, m.Start = cutSuffix(line.Text[inner.end:], w.suffix), inner.end
	if strings.HasSuffix(line.Text[:m.Start], ",") && strings.HasPrefix(m.Text, `"`) {
		m.Text, m.Start = strings.TrimSuffix(strings.TrimRight(m.Text[1:], " \r"), `"`), m.Start+1
	}
	for strings.HasPrefix(m.Text, `\t`) { // in quotes that are part of the prefix and the suffix
		m.Text, m.Start = m.Text[2:], m.Start+2
	}
	return m
}

// matchLayer compares the records at one depth, and reports whether both go on under the same key.
// Where they do not, what stands first in each can still show whether the source is the same.
func (w *Wrapper) matchLayer(line *Line, depth int, m *Match) bool {
	ours, theirs := layer{outer: w.prefix}, layer{outer: line.Text}
	if depth < len(w.envelope) {
		ours = w.envelope[depth]
	}
	if depth < len(line.envelope) {
		theirs = line.envelope[depth]
	}
	outer, fields := matchPrefix(ours.outer, w.varying[depth].outer, theirs.outer), compareFields(ours.fields, theirs.fields, w.varying[depth].fields)
	m.Fit, m.changed[depth].outer, m.changed[depth].fields = m.Fit.and(outer.fit).and(fields.fit), outer.changed, fields.changed
	if depth < len(w.envelope) && depth < len(line.envelope) && ours.key == theirs.key {
		return true
	}
	m.Fit, m.Text = m.Fit.and(Partial), line.Text
	if depth == len(line.envelope) {
		m.Text, m.Start = line.Text[outer.end:], outer.end
	}
	return false
}

// compareFields compares the fields that both have. Any of them may name the source, or be an id
// that changes from line to line.
func compareFields(ours, theirs []logline.Field, varying places) (c comparison) {
	for i, was := range ours {
		at := i
		if i >= len(theirs) || theirs[i].Key != was.Key {
			at = slices.IndexFunc(theirs, func(f logline.Field) bool { return f.Key == was.Key })
		}
		if at < 0 || was.Value == theirs[at].Value {
			continue
		}
		m := matchTokens(was.Value, 0, theirs[at].Value)
		if m.fit != Across && (m.fit > Renamed || m.end < len(theirs[at].Value) || m.fit == Counted && strings.EqualFold(was.Key, "pid")) {
			m.fit = Renamed
		}
		c.note(m.fit, place(i), varying)
	}
	return c
}

// Adopt learns from a line that has the wrapper's source: whatever differs in it may vary.
func (w *Wrapper) Adopt(m *Match) {
	for i, layer := range m.changed {
		w.varying[i].outer |= layer.outer
		w.varying[i].fields |= layer.fields
	}
}

// CutPrefix takes the prefix off a text whose first line has it as the last line did. It fails where there is also a suffix.
func (w *Wrapper) CutPrefix(text string) (rest string, ok bool) {
	if w.suffix != "" || len(text) < len(w.prefix) || !ticked(w.prefix, w.ticking, text) {
		return "", false
	}
	return text[len(w.prefix):], true
}

// Bare reports whether the lines have neither a prefix nor a suffix.
func (w *Wrapper) Bare() bool { return w.prefix == "" && w.suffix == "" }

const maxPlain = 1 << 16

// StripPlain is Match for a record that is one line with nothing to decode, and fits as Same.
func (w *Wrapper) StripPlain(record string, channel logline.Channel) (text string, ok bool) {
	if len(w.envelope) > 0 || len(record) > maxPlain || channel != w.channel {
		return "", false
	}
	start := min(len(w.prefix), len(record))
	if !ticked(w.prefix, w.ticking, record) {
		m := matchPrefix(w.prefix, w.varying[0].outer, record)
		start = m.end
		if m.fit != Same || !isPlain(record[:start]) {
			return "", false
		}
		// The next line likely has these bytes, unless trimming has taken the last spaces.
		if 0 < start && start < len(record) && record[start-1] == w.prefix[len(w.prefix)-1] {
			w.prefix, w.ticking = record[:start], m.ticking
		}
	}
	return cutSuffix(record[start:], w.suffix), isPlain(record[start:])
}
