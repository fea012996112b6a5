package scan

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// slowIndex is the definition of Index.
func slowIndex(s string) int {
	for i := range len(s) {
		for _, a := range anchors.words {
			if a.starts(s[i:]) {
				return i
			}
		}
	}
	return -1
}

func TestEveryAnchorIsFoundAtEveryPlace(t *testing.T) {
	sample := strings.NewReplacer("#", "7", "^", "Q", "~", "")
	for _, patterns := range buckets {
		for _, pattern := range patterns {
			for before := range 80 {
				for _, after := range []int{0, 1, 40} {
					line := strings.Repeat("-", before) + sample.Replace(pattern) + strings.Repeat("-", after)
					require.Equal(t, before, Index(line), line)
					require.Equal(t, before, anchors.candidateGo(line, 0), line)
				}
			}
		}
	}
}

func TestNearMissesAreNoAnchors(t *testing.T) {
	for _, line := range []string{"", "pan", "goroutines=41 and more text to fill a vector", "SIGNAL received by the handler of this process", "F012 controller-runtime"} {
		assert.Equal(t, -1, Index(line), line)
	}
}

func TestIndexAgreesWithItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"pani", "PANIC", "c", "orou", "tine ", "4", "SIG", "HUP", ":", " ", "F", "0102", "=========", "ntime", "\xf0\xe1", "ordinary words "}
	for range 20_000 {
		var line strings.Builder
		for range rng.IntN(30) {
			line.WriteString(pieces[rng.IntN(len(pieces))])
		}
		s := line.String()
		from := rng.IntN(len(s) + 1)
		want := slowIndex(s[from:])
		if want >= 0 {
			want += from
		}
		require.Equal(t, want, Next(s, from), s)
		// The kernel may stop at more places than its twin, but never later.
		if twin := anchors.candidateGo(s, from); twin >= 0 {
			require.GreaterOrEqual(t, anchors.candidate(s, from), from, s)
			require.LessOrEqual(t, anchors.candidate(s, from), twin, s)
		}
	}
}

func BenchmarkCandidate(b *testing.B) {
	line := `I0102 15:04:05.000123       1 reflector.go:255] Listing and watching *v1.Pod from k8s.io/client-go/informers/factory.go:134`
	for name, find := range map[string]func(string, int) int{"kernel": anchors.candidate, "portable": anchors.candidateGo} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				find(line, 0)
			}
		})
	}
}
