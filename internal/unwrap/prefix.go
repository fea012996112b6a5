package unwrap

import (
	"math/bits"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// maxAffix is the length of the longest prefix or suffix that is learned.
const maxAffix = 1024

// places is a set of tokens or fields, by their order. Those beyond the 64th count as the 64th.
type places uint64

func place(i int) places { return 1 << min(i, 63) }

func (p places) count() int { return bits.OnesCount64(uint64(p)) }

// A comparison is how a line's tokens or fields differ from a sample's.
type comparison struct {
	fit     Fit
	changed places // where it has another counter or name
}

// note adds the difference at one place.
func (c *comparison) note(fit Fit, at, varying places) {
	if fit == Counted || fit == Renamed {
		if varying&at != 0 {
			return
		}
		c.changed |= at
	}
	c.fit = c.fit.and(fit)
}

type prefixMatch struct {
	comparison
	end     int           // in the line: after the prefix, or after as many of its words as the line has
	ticking logline.Token // in the line: the last number that changed
}

// matchPrefix compares the beginning of a line with a sample of what stands before each of a source's lines.
func matchPrefix(sample string, varying places, line string) prefixMatch {
	if strings.HasPrefix(line, sample) {
		return prefixMatch{end: len(sample)}
	}
	return matchTokens(sample, varying, line)
}

func matchTokens(sample string, varying places, line string) prefixMatch {
	var m, shared prefixMatch // so far, and up to the last word that both have
	for i, reached, at := 0, 0, 0; ; i++ {
		a := logline.NextToken(sample, reached)
		if a.Start == a.End {
			// The sample's last spaces are not indentation. Trimming may have taken them from an empty line.
			padding := len(sample) - reached
			m.end = min(ascii.SkipSpace(line, at), at+padding)
			if m.end > at || padding == 0 || at == len(line) || i == 0 || !logline.IsWordByte(line[at-1]) {
				return m
			}
			break
		}
		b := logline.NextToken(line, at)
		if a.In(sample) != b.In(line) {
			fit := compare(sample, a, line, b)
			if fit == Elsewhere && isTag(sample[a.End:]) && isTag(line[b.End:]) {
				return prefixMatch{comparison: comparison{fit: Elsewhere}}
			}
			if fit == Partial {
				break
			}
			m.note(fit, place(i), varying)
			// Of a time, mostly the fraction changes.
			m.ticking = logline.Token{Start: b.Start + strings.LastIndexByte(b.In(line), '.') + 1, End: b.End}
		}
		// A name that a time follows is surely one.
		if m.fit == Elsewhere && a.MeaningIn(sample) == logline.IsTime {
			return prefixMatch{comparison: comparison{fit: Elsewhere}}
		}
		reached, at = a.End, b.End
		if m.fit != Elsewhere && (at == len(line) || line[at] <= ' ') {
			shared, shared.end = m, min(at+1, len(line))
		} else if m.fit != Elsewhere && strings.IndexByte("]|>:", line[at-1]) >= 0 {
			shared, shared.end = m, at
		}
	}
	shared.fit = shared.fit.and(Partial)
	return shared
}

// SharedPrefix returns the ends, in both lines, of the words with which they begin alike. Times, levels and numbers may differ.
func SharedPrefix(line, other string) (end, otherEnd int) {
	for at, otherAt := 0, 0; at < min(len(line), maxAffix); {
		a, b := logline.NextToken(line, at), logline.NextToken(other, otherAt)
		if a.Start == a.End || a.In(line) != b.In(other) && !compare(line, a, other, b).keepsShape() {
			break
		}
		at, otherAt = a.End, b.End
		if at < len(line) && line[at] <= ' ' || strings.IndexByte(`]|>:,;"`, line[at-1]) >= 0 {
			end, otherEnd = at, otherAt
		}
	}
	return end, otherEnd
}

// isTag reports whether rest, the text after a name, goes on as platforms end the name of a source.
func isTag(rest string) bool {
	if strings.HasPrefix(rest, "[") {
		rest = strings.TrimLeft(rest[1:], "0123456789")
	}
	return strings.HasPrefix(rest, "]") || strings.HasPrefix(rest, ": ") || strings.HasPrefix(strings.TrimLeft(rest, " "), "| ")
}

// ticked reports whether line starts with the sample but for the digits of one number, as the next
// line nearly always does. An empty line may have lost the sample's last space.
func ticked(sample string, number logline.Token, line string) bool {
	from, to, n := number.Start, number.End, len(sample)
	if len(line) == n-1 && sample[n-1] == ' ' {
		n--
	}
	if len(line) < n || line[to:n] != sample[to:n] || line[:from] != sample[:from] {
		return false
	}
	for i, was := range []byte(sample[from:to]) {
		if is := line[from+i]; is != was && (!ascii.IsDigit(is) || !ascii.IsDigit(was)) {
			return false
		}
	}
	return true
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
	// The longest ending that fits, so that no space of the suffix stays.
	for start := max(0, end-2*len(sample)-32); start < end; start++ {
		if start == 0 || text[start] <= ' ' || sample[0] > ' ' && !logline.IsWordByte(text[start]) {
			if m := matchTokens(sample, 0, text[start:end]); m.fit <= Renamed && start+m.end == end {
				return text[:start]
			}
		}
	}
	return text
}
