package unwrap

import (
	"slices"
	"strings"
)

// A Wrapper is what one source's lines have around their Go text. It is a value: a copy learns apart.
type Wrapper struct {
	key     string
	outer   prefix
	fields  []Field
	varying places // of fields
	prefix  prefix
	suffix  string
}

// Learn returns the wrapper of a line whose Go text is line.Text[start:end].
// An end of 0 means that it is not known where the text ends.
func Learn(line *Line, start, end int) Wrapper {
	w := Wrapper{key: line.Key, outer: prefix{sample: line.Outer}, fields: line.Fields}
	w.Relearn(line, start, end)
	return w
}

// Relearn is Learn for a later line of the same source: what is known to vary stays known.
func (w *Wrapper) Relearn(line *Line, start, end int) {
	if line.Key != w.key {
		*w = Learn(line, start, end)
		return
	}
	// CSV quotes only the lines that need it.
	if strings.HasSuffix(line.Text[:start], `,"`) {
		if start--; end > 0 && strings.HasPrefix(line.Text[end:], `"`) {
			end++
		}
	}
	w.prefix.sample, w.prefix.ticking = line.Text[:min(start, maxAffix)], token{}
	if end > 0 {
		w.suffix = strings.TrimRight(line.Text[end:min(len(line.Text), end+maxAffix)], " \t\r")
	}
}

// Detach makes the wrapper keep no record alive.
func (w *Wrapper) Detach() {
	w.fields = slices.Clone(w.fields)
	for i, field := range w.fields {
		w.fields[i].Key, w.fields[i].Value = strings.Clone(field.Key), strings.Clone(field.Value)
	}
	for _, text := range []*string{&w.key, &w.outer.sample, &w.prefix.sample, &w.suffix} {
		*text = strings.Clone(*text)
	}
}

// Key returns the key of the field in which the source's lines stand, or "".
func (w *Wrapper) Key() string { return w.key }

// A Match says how a line fits a wrapper.
type Match struct {
	// Text is the line without as much of the wrapper as it has. It begins at Start in the line's text.
	Text  string
	Start int
	// Whole says that the line has all of the wrapper.
	Whole bool
	// Elsewhere says that the line's record plainly names another source.
	Elsewhere bool
	Distance  Distance

	outer, fields, prefix places // what changed
}

// Match takes the wrapper off a line.
func (w *Wrapper) Match(line *Line) Match {
	var m Match
	if line.Key != w.key {
		return w.matchOtherForm(line)
	}
	if w.key != "" && !w.matchEnvelope(line, &m) {
		return Match{Text: line.Text, Elsewhere: true, Distance: Unlike}
	}
	inner := w.prefix.match(line.Text)
	m.Text, m.Start = cutSuffix(line.Text[inner.end:], w.suffix), inner.end
	if strings.HasSuffix(line.Text[:m.Start], ",") && strings.HasPrefix(m.Text, `"`) {
		m.Text, m.Start = strings.TrimSuffix(strings.TrimRight(m.Text[1:], " \r"), `"`), m.Start+1
	}
	for strings.HasPrefix(m.Text, `\t`) { // in quotes that are part of the prefix and the suffix
		m.Text, m.Start = m.Text[2:], m.Start+2
	}
	m.Whole, m.prefix = inner.whole, inner.changed
	if m.Distance += inner.distance; !m.Whole {
		m.Distance += Unlike
	}
	return m
}

// StripPlain is Match for a record that is one line with nothing to decode, and surely has the
// wrapper. It returns the bounds of the text.
func (w *Wrapper) StripPlain(record string) (start, end int, ok bool) {
	if w.key != "" || len(record) > maxPlain {
		return 0, 0, false
	}
	if start = min(len(w.prefix.sample), len(record)); !w.prefix.ticked(record) {
		m := w.prefix.match(record)
		if start = m.end; !m.whole || m.distance > 0 || !isPlain(record[:start]) {
			return 0, 0, false
		}
		w.prefix.follow(record, start, m.ticking)
	}
	return start, start + len(cutSuffix(record[start:], w.suffix)), isPlain(record[start:])
}

const maxPlain = 1 << 16

// matchOtherForm compares a plain line with a structured one, by what stands first in each.
func (w *Wrapper) matchOtherForm(line *Line) Match {
	first, text := w.outer, line.Outer
	if w.key == "" || w.key == escapedKey {
		first = w.prefix
	}
	plain := line.Key == "" || line.Key == escapedKey
	if plain {
		text = line.Text
	}
	shared := first.match(text)
	m := Match{Text: line.Text, Distance: Unlike + shared.distance, Elsewhere: shared.reached < first.sourceLength()}
	if plain {
		m.Text, m.Start = text[shared.end:], shared.end
	}
	fields, ok := w.matchFields(line)
	m.Distance, m.Elsewhere = m.Distance+fields.distance, m.Elsewhere || !ok
	return m
}

// sourceKeys name a source in any record. Other fields may, or may change from line to line.
var sourceKeys = []string{"stream", "Package", "container_name", "container_id", "pod_name", "hostname"}

func (w *Wrapper) matchEnvelope(line *Line, m *Match) bool {
	outer := w.outer.match(line.Outer)
	if !outer.whole {
		// A logger's own words may differ.
		if !line.Logged || outer.reached < w.outer.sourceLength() {
			return false
		}
		outer.distance += Renumbered
	}
	fields, ok := w.matchFields(line)
	m.Distance, m.outer, m.fields = outer.distance+fields.distance, outer.changed, fields.changed
	return ok
}

// matchFields compares the fields that both the wrapper and the line have.
func (w *Wrapper) matchFields(line *Line) (fields prefixMatch, ok bool) {
	for i, was := range w.fields {
		at := slices.IndexFunc(line.Fields, func(f Field) bool { return f.Key == was.Key })
		if i < len(line.Fields) && line.Fields[i].Key == was.Key {
			at = i // a key may stand in several objects
		}
		if at >= 0 && !fields.note(compareField(was, line.Fields[at].Value), place(i), w.varying) {
			return fields, false
		}
	}
	return fields, true
}

func compareField(was Field, is string) change {
	if was.Value == is {
		return timePassed
	}
	if slices.Contains(sourceKeys, was.Key) {
		return otherWrapper
	}
	value := prefix{sample: was.Value}
	switch m := value.match(is); {
	case !m.whole || m.end < len(is) || m.distance >= Renumbered || m.distance > 0 && strings.EqualFold(was.Key, "pid"):
		return renumbered
	case m.distance > 0:
		return counted
	default:
		return timePassed
	}
}

// Adopt learns from a line that surely has the wrapper's source: whatever differs in it may vary.
func (w *Wrapper) Adopt(m *Match) {
	w.outer.varying |= m.outer
	w.varying |= m.fields
	w.prefix.varying |= m.prefix
}

// Follow makes line, which matched wholly, the sample. The next line then likely has the same bytes.
func (w *Wrapper) Follow(line *Line, m *Match) { w.prefix.follow(line.Text, m.Start, token{}) }

// ShareVarying tells w what another wrapper of the same shape has seen to vary.
func (w *Wrapper) ShareVarying(other *Wrapper) {
	w.outer.varying |= other.outer.varying
	w.varying |= other.varying
	w.prefix.varying |= other.prefix.varying
}

// Wraps reports whether a line in which a start stands at an offset has the wrapper's source.
// The line may be in another form, or the first of a log that was cut inside a prefix.
func (w *Wrapper) Wraps(line *Line, start int) bool {
	m := w.Match(line)
	if line.Key != w.key {
		return !m.Elsewhere && m.Distance < Unlike+Renumbered
	}
	cut := prefix{sample: line.Text[:start]}
	return m.Whole && m.Distance < Renumbered || w.key == "" && cut.isEndOf(w.prefix.sample)
}

// CutSuffix removes only the suffix.
func (w *Wrapper) CutSuffix(text string) string { return cutSuffix(text, w.suffix) }
