package unwrap

import (
	"slices"
	"strings"
)

// maxAffix is the length of the longest prefix or suffix that is learned.
const maxAffix = 1024

// places is a set of tokens or fields, by their order. Those beyond the 64th count as the 64th.
type places uint64

func place(i int) places { return 1 << min(i, 63) }

// A Distance grows with the doubt that a line has the same source as a dump.
type Distance int

// The steps of a Distance. They add up.
const (
	// Counted is one number that differs, and could be a counter.
	Counted Distance = 1
	// Renumbered is one name that differs in its number, as "web-2" from "web-1".
	Renumbered Distance = 100
	// Unlike is a line that has only a part of the wrapper.
	Unlike Distance = 100_000
)

// OfSource returns the doubt that comes from the part of the wrapper which the line does have.
func (d Distance) OfSource() Distance { return d % Unlike }

// A prefix is a sample of what stands before each line, and what has been seen to change in it.
type prefix struct {
	sample  string
	varying places
	ticking token // in the sample: the number that changed last without raising doubt
}

type prefixMatch struct {
	whole    bool
	end      int // in the line: after the prefix, or after as many of its words as the line has
	reached  int // how much of the sample was matched
	distance Distance
	changed  places
	ticking  token
}

func (p *prefix) match(line string) prefixMatch {
	if strings.HasPrefix(line, p.sample) {
		return prefixMatch{whole: true, end: len(p.sample), reached: len(p.sample)}
	}
	var m, shorter prefixMatch
	for i, lineAt := 0, 0; ; i++ {
		a := nextToken(p.sample, m.reached)
		if a.start == a.end {
			// The sample's last spaces are not indentation. Trimming may have taken them from an empty line.
			padding := len(p.sample) - m.reached
			m.end = min(skipSpace(line, lineAt), lineAt+padding)
			if m.whole = m.end > lineAt || padding == 0 || lineAt == len(line) || i == 0 || !isAlphanumeric(line[lineAt-1]); m.whole {
				m.reached = len(p.sample)
				return m
			}
			return shorter
		}
		b := nextToken(line, lineAt)
		if p.sample[a.start:a.end] != line[b.start:b.end] {
			if !m.note(compare(p.sample, a, line, b), place(i), p.varying) {
				return shorter
			}
			// Of a time, mostly the fraction changes.
			m.ticking = token{start: b.start + strings.LastIndexByte(line[b.start:b.end], '.') + 1, end: b.end}
		}
		m.reached, lineAt = a.end, b.end
		if lineAt == len(line) || line[lineAt] <= ' ' {
			shorter = m
			shorter.end = min(lineAt+1, len(line))
		} else if last := line[lineAt-1]; strings.IndexByte("]|>:", last) >= 0 {
			shorter = m
			shorter.end = lineAt
		}
	}
}

// follow makes line[:end], which matched, the sample, unless trimming has taken its last spaces.
func (p *prefix) follow(line string, end int, ticking token) {
	if n := len(p.sample); n > 0 && 0 < end && end < len(line) && line[end-1] == p.sample[n-1] {
		p.sample, p.ticking = line[:end], ticking
	}
}

// ticked reports whether line starts with the sample but for the digits of its ticking number,
// as the next line nearly always does. An empty line may have lost the sample's last space.
func (p *prefix) ticked(line string) bool {
	from, to, n := p.ticking.start, p.ticking.end, len(p.sample)
	if len(line) == n-1 && p.sample[n-1] == ' ' {
		n--
	}
	if len(line) < n || line[to:n] != p.sample[to:n] || line[:from] != p.sample[:from] {
		return false
	}
	for i, was := range []byte(p.sample[from:to]) {
		if is := line[from+i]; is != was && (!isDigit(is) || !isDigit(was)) {
			return false
		}
	}
	return true
}

// note adds a change at one place, and reports whether the line can still be a match.
func (m *prefixMatch) note(c change, at, varying places) bool {
	switch {
	case c == otherWrapper:
		return false
	case c == timePassed || varying&at != 0:
	case c == counted:
		m.distance, m.changed = m.distance+Counted, m.changed|at
	default:
		m.distance, m.changed = m.distance+Renumbered, m.changed|at
	}
	return true
}

// sourceMarks end the part of a prefix in which platforms name the source.
var sourceMarks = []string{" |", "]:", " stderr ", " stdout "}

// sourceLength measures the part of the sample that names a source, if it is plain to see.
func (p *prefix) sourceLength() int {
	length := 0
	if strings.HasPrefix(p.sample, "[") {
		length = strings.IndexByte(p.sample, ']') + 1
	}
	for _, mark := range sourceMarks {
		if i := strings.Index(p.sample, mark); i >= 0 && (length == 0 || i < length) {
			length = i + len(strings.TrimRight(mark, " "))
		}
	}
	return length
}

// isEndOf reports whether the sample could be what a cut left of another prefix.
func (p *prefix) isEndOf(other string) bool {
	if len(p.sample) >= len(other) {
		return false
	}
	for t := nextToken(other, 0); t.start < t.end; t = nextToken(other, t.end) {
		// The first token of the sample may itself have been cut.
		rest := prefix{sample: p.sample[nextToken(p.sample, 0).end:]}
		if m := rest.match(other[t.end:]); m.whole && m.distance < Renumbered && t.end+m.end == len(other) &&
			(strings.HasSuffix(other[:t.end], p.sample[:len(p.sample)-len(rest.sample)]) || t.digits) {
			return true
		}
	}
	return false
}

// cutSuffix removes from the end of text what has the shape of sample.
func cutSuffix(text, sample string) string {
	if sample == "" {
		return text
	}
	end := len(strings.TrimRight(text, " \t\r"))
	if rest, ok := strings.CutSuffix(text[:end], sample); ok {
		return rest
	}
	shape, spaced := prefix{sample: sample}, sample[0] <= ' '
	for start := end - 1; start >= max(0, end-2*len(sample)-32); start-- {
		boundary := start == 0 || text[start] <= ' ' || !spaced && !isAlphanumeric(text[start])
		if boundary {
			if m := shape.match(text[start:end]); m.whole && start+m.end == end {
				return text[:start]
			}
		}
	}
	return text
}

// maxSharedWords bounds a suffix that is found by comparing two lines.
const maxSharedWords = 12

// SharedEndings returns the places in text from which its last words have the shape of other's, the
// longest ending first.
func SharedEndings(text, other string) (starts []int) {
	for len(starts) < maxSharedWords {
		var ours, theirs string
		text, ours = cutLastWord(text)
		other, theirs = cutLastWord(other)
		shape := prefix{sample: theirs}
		if m := shape.match(ours); text == "" || other == "" || !m.whole || m.end < len(ours) {
			break
		}
		starts = append(starts, len(text))
	}
	slices.Reverse(starts)
	return starts
}

// cutLastWord drops the white space around the word.
func cutLastWord(text string) (rest, word string) {
	text = strings.TrimRight(text, " \t\r")
	at := strings.LastIndexAny(text, " \t") + 1
	return strings.TrimRight(text[:at], " \t"), text[at:]
}
