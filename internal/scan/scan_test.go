package scan

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// slowAll is the definition of All.
func slowAll(s string) (all []int) {
	for i := range len(s) {
		if slices.ContainsFunc(anchors.words, func(w word) bool { return w.starts(s[i:]) }) {
			all = append(all, i)
		}
	}
	return all
}

// candidatesBy returns the positions at which a search would compare.
func candidatesBy(search func(from int, found *chunk) (int, uint), s string) (all []int) {
	var found chunk
	for start := 0; start+Window <= len(s); start += chunkSize {
		var filled uint
		start, filled = search(start, &found)
		for at := range chunkSize {
			if filled>>(at/blockSize)&1 == 1 && found[at/blockSize]>>(at%blockSize)&1 == 1 {
				all = append(all, start+at)
			}
		}
	}
	return all
}

func portableCandidates(s string) []int {
	return candidatesBy(func(from int, found *chunk) (int, uint) { return anchors.searchGo(s, from, found) }, s)
}

func TestEveryAnchorIsFoundAtEveryPlace(t *testing.T) {
	sample := strings.NewReplacer("#", "7", "^", "Q", "~", "")
	for _, patterns := range buckets {
		for _, pattern := range patterns {
			for before := range 2*chunkSize + 8 {
				for _, after := range []int{0, 1, 40} {
					line := strings.Repeat("-", before) + sample.Replace(pattern) + strings.Repeat("-", after)
					require.Equal(t, before, Index(line), line)
					require.Contains(t, portableCandidates(line), before, line)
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

func TestAllAgreesWithItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"pani", "PANIC", "c", "orou", "tine ", "4", "SIG", "HUP", ":", " ", "F", "0102", "=========", "ntime", "\xf0\xe1", "ordinary words ", strings.Repeat("-", 250)}
	for range 5000 {
		var line strings.Builder
		for range rng.IntN(30) {
			line.WriteString(pieces[rng.IntN(len(pieces))])
		}
		s := line.String()
		want, twin := slowAll(s), portableCandidates(s)
		require.Equal(t, want, slices.Collect(All(s)), s)
		require.Subset(t, twin, want, s)
		if suitsVector(s) { // the kernel may stop at more places than its twin
			kernel := candidatesBy(func(from int, found *chunk) (int, uint) { return searchVector(s, from, &anchors.nibbleMasks, found) }, s)
			require.Subset(t, kernel, twin, s)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	line := `I0102 15:04:05.000123       1 reflector.go:255] Listing and watching *v1.Pod from k8s.io/client-go/informers/factory.go:134`
	var found chunk
	for name, search := range map[string]func(){"as built": func() { Index(line) }, "portable": func() { anchors.searchGo(line, 0, &found) }} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				search()
			}
		})
	}
}
