package unwrap

import (
	"hash/maphash"
	"iter"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A Source is a hash of the names in a wrapper. Times, levels and counters are left out, so all of a source's lines have it.
type Source uint64

// maxSourceTokens is how many tokens of a prefix can name its source.
const maxSourceTokens = 48

var sourceSeed = maphash.MakeSeed()

// Source returns the key under which the wrapper's lines find it.
func (w *Wrapper) Source() Source {
	return lastOf(sources(w.envelope.source(), w.prefix))
}

// Sources yields the key of each wrapper that the line may have: where its prefix ends is not known.
func (l *Line) Sources() iter.Seq[Source] { return sources(l.envelope.source(), l.Text) }

func (e envelope) source() (source Source) {
	for _, l := range e {
		source = lastOf(sources(source, l.outer))
		for _, field := range l.fields {
			source = lastOf(sources(source, field.Value))
		}
	}
	return source
}

// sources yields source, and what it becomes with each name in text.
func sources(source Source, text string) iter.Seq[Source] {
	return func(yield func(Source) bool) {
		if !yield(source) {
			return
		}
		for i, t := 0, logline.NextToken(text, 0); i < maxSourceTokens && t.Start < t.End; i, t = i+1, logline.NextToken(text, t.End) {
			if meaning := t.MeaningIn(text); meaning == logline.IsLiteral || meaning == logline.IsName {
				source = source*31 + Source(maphash.String(sourceSeed, t.In(text)))
				if !yield(source) {
					return
				}
			}
		}
	}
}

func lastOf(all iter.Seq[Source]) (last Source) {
	for source := range all {
		last = source
	}
	return last
}
