package lastlines_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/lastlines"
)

func TestLastGivesWhatWasAdded(t *testing.T) {
	const kept, lineBytes = 5, 40
	random := rand.New(rand.NewPCG(1, 2))
	m := lastlines.New(lastlines.Limits{Lines: kept, LineBytes: lineBytes}, nil)
	added := map[lastlines.Key][]lastlines.Line{}
	for i := range 5000 {
		key := lastlines.Key(random.IntN(300))
		run := make([]lastlines.Line, 1+random.IntN(8))
		for j := range run {
			run[j] = lastlines.Line{Text: strings.Repeat(strconv.Itoa(i+j), random.IntN(15)), Channel: []string{"", "stderr"}[j%2]}
		}
		require.Equal(t, added[key] == nil, m.Add(key, run))
		for _, line := range run {
			line.Text = line.Text[:min(len(line.Text), lineBytes)]
			added[key] = append(added[key], line)
		}
		n, all := 1+random.IntN(8), added[key]
		require.Equal(t, all[len(all)-min(n, kept, len(all)):], m.Last(key, n))
		require.Equal(t, len(all), m.Count(key))
	}
	assert.Empty(t, m.Last(1000, kept))
}

func TestALineIsNotCutInsideACharacter(t *testing.T) {
	m := lastlines.New(lastlines.Limits{LineBytes: 4}, nil)
	m.Add(1, []lastlines.Line{{Text: "€€"}})
	assert.Equal(t, []lastlines.Line{{Text: "€"}}, m.Last(1, 1))
}

func TestAKnownProcessAllocatesNothing(t *testing.T) {
	m := lastlines.New(lastlines.Limits{}, nil)
	run := []lastlines.Line{{Text: strings.Repeat("a", 120)}, {Text: strings.Repeat("b", 9000)}, {Text: "c"}}
	assert.Zero(t, testing.AllocsPerRun(1, func() { // after one run to warm up
		for i := range 20_000 {
			m.Add(lastlines.Key(i%200), run)
		}
	}))
}

func TestShortLivedProcessesGiveWayToALivingOne(t *testing.T) {
	for name, limits := range map[string]lastlines.Limits{
		"processes": {Processes: 320, Bytes: 1 << 30},
		"bytes":     {Processes: 1 << 30, Bytes: 256 << 10},
	} {
		t.Run(name, func(t *testing.T) {
			const living, total = 0, 50_000
			known := 0
			m := lastlines.New(limits, func(key lastlines.Key) {
				known--
				assert.NotEqual(t, lastlines.Key(living), key)
			})
			run := []lastlines.Line{{Text: "the job is done"}}
			for i := range total {
				if m.Add(lastlines.Key(i), run) {
					known++
				}
				m.Add(living, run)
			}
			assert.LessOrEqual(t, known, limits.Processes)
			assert.LessOrEqual(t, m.Size(), min(limits.Bytes, 256<<10))
			assert.Empty(t, m.Last(1, 1))
			assert.Equal(t, run, m.Last(total-1, 1))
		})
	}
}

func BenchmarkAddInterleaved(b *testing.B) {
	m := lastlines.New(lastlines.Limits{}, nil)
	run := []lastlines.Line{{Text: strings.Repeat("a", 120), Channel: "stdout"}}
	for i := 0; b.Loop(); i++ {
		m.Add(lastlines.Key(i%200), run)
	}
}
