package watch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// A spot is a function, and how goroutines wait in it.
type spot struct{ function, state string }

var (
	listening = spot{"main.listen", "select"}
	sending   = spot{"main.send", "chan send"}
	locking   = spot{"main.lock", "sync.Mutex.Lock"}
	reading   = spot{"main.read", ioWait}
	working   = spot{"main.worker", "chan receive"}
)

func (s spot) frames() []parser.Frame {
	frames := []parser.Frame{{Function: s.function, File: "/app/main.go", Line: 7}}
	if s == locking {
		return append([]parser.Frame{{Function: "sync.(*Mutex).Lock", File: "/go/src/sync/mutex.go", Line: 46}}, frames...)
	}
	return frames
}

// A model stands for a process that is polled each minute, so that days take no time.
type model struct {
	t       *testing.T
	process *Process

	ids      map[spot][]int // the oldest first
	lastID   int
	minutes  map[spot]int // that a full dump prints
	leaked   map[spot]bool
	dumpsErr error

	polls, dumps int
	found        map[int]Finding // by poll, from 1
}

func newModel(t *testing.T) *model {
	m := &model{t: t, ids: map[spot][]int{}, lastID: 1, minutes: map[spot]int{}, found: map[int]Finding{}}
	m.process = NewProcess(m)
	return m
}

// resize starts goroutines, or ends the newest.
func (m *model) resize(s spot, n int) {
	for len(m.ids[s]) < n {
		m.lastID++
		m.ids[s] = append(m.ids[s], m.lastID)
	}
	m.ids[s] = m.ids[s][:n]
}

func (m *model) add(s spot, n int) { m.resize(s, len(m.ids[s])+n) }

func (m *model) replace(s spot, n int) {
	m.resize(s, 0)
	m.resize(s, n)
}

// run calls step before each of some polls, with its number among them, from 1.
func (m *model) run(polls int, step func(i int)) *model {
	for i := range polls {
		step(i + 1)
		m.polls++
		findings, err := m.process.Poll(m.t.Context(), m.profile(false), time.Unix(0, 0).Add(time.Duration(m.polls)*time.Minute))
		if err != nil {
			require.ErrorIs(m.t, err, m.dumpsErr)
		}
		require.LessOrEqual(m.t, len(findings), 1)
		for _, f := range findings {
			m.found[m.polls] = f
		}
	}
	return m
}

func (m *model) reportedAt() []int { return slices.Sorted(maps.Keys(m.found)) }

func (m *model) profile(onlyLeaks bool) *parser.Dump {
	d := &parser.Dump{Kind: parser.StackDump, States: map[string]int{}}
	for s, ids := range m.ids {
		if len(ids) > 0 && (!onlyLeaks || m.leaked[s]) {
			d.Groups = append(d.Groups, parser.Group{Stack: parser.Stack{Frames: s.frames()}, State: s.state, Count: len(ids), Leaked: onlyLeaks})
			d.Count += len(ids)
			d.States[s.state] += len(ids)
		}
	}
	return d
}

func (m *model) Leaks(context.Context) (*parser.Dump, error) {
	if m.leaked == nil {
		return nil, errors.New("404")
	}
	return m.profile(true), nil
}

func (m *model) Stacks(context.Context) (string, error) {
	m.dumps++
	var text strings.Builder
	text.WriteString("goroutine 1 [running]:\nruntime/pprof.writeGoroutineStacks()\n\t/go/src/runtime/pprof/pprof.go:1 +0x1\n")
	for s, ids := range m.ids {
		state := s.state
		if m.leaked[s] {
			state += " (leaked)"
		}
		if m.minutes[s] > 0 {
			state += fmt.Sprintf(", %d minutes", m.minutes[s])
		}
		for _, id := range ids {
			fmt.Fprintf(&text, "\ngoroutine %d [%s]:\n", id, state)
			for _, f := range s.frames() {
				fmt.Fprintf(&text, "%s()\n\t%s:%d +0x1\n", f.Function, f.File, f.Line)
			}
			text.WriteString("created by main.main in goroutine 1\n\t/app/main.go:3 +0x1\n")
		}
	}
	return text.String(), m.dumpsErr
}

func TestALeakIsReportedOnceAndThenEverySixHours(t *testing.T) {
	m := newModel(t)
	m.run(800, func(int) { m.add(listening, 3) })
	assert.Equal(t, []int{10, 371, 732}, m.reportedAt())
	assert.Equal(t, 6, m.dumps)
	assert.Equal(t, "The goroutines that wait in a select in main.listen (main.go:7), started by main.main, probably leak: "+
		"they have grown by 24 in 8 minutes, or 3 a minute, to 30.", m.found[10].Diagnosis)
	assert.Equal(t, m.found[10].Bug, m.found[371].Bug)
}

func TestALeakIsReportedAgainAfterARestart(t *testing.T) {
	m := newModel(t)
	leak := func(int) { m.add(listening, 3) }
	m.run(100, leak).resize(listening, 0)
	assert.Equal(t, []int{10, 110}, m.run(100, leak).reportedAt())
}

func TestLeaksAreFoundInTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		within int
		step   func(m *model, i int)
	}{
		"one that was large before the first poll": {10, func(m *model, i int) { m.resize(listening, 3000+i) }},
		"bursts every third poll":                  {11, func(m *model, i int) { m.resize(listening, (i+2)/3*50) }},
		"bursts every fifth poll":                  {11, func(m *model, i int) { m.resize(sending, i/5*50) }},
		"bursts every quarter of an hour":          {60, func(m *model, i int) { m.resize(listening, (i+14)/15*50) }},
		"one beside steady connections":            {10, func(m *model, i int) { m.resize(reading, 500); m.resize(listening, 5*i) }},
		"one among goroutines that come and go":    {200, func(m *model, i int) { m.resize(listening, 2*i); m.add(listening, random.IntN(20)) }},
		"workers without end":                      {150, func(m *model, i int) { m.resize(working, i) }},
		"connections without end":                  {2310, func(m *model, i int) { m.resize(reading, i/4) }},
	} {
		m := newModel(t)
		m.run(c.within, func(i int) { c.step(m, i) })
		require.Len(t, m.found, 1, name)
		assert.Equal(t, schema.Growing, m.found[m.reportedAt()[0]].Findings[0].Kind, name)
	}
}

func TestWhatWarmsUpIsNeverLookedAt(t *testing.T) {
	for start := range 20 {
		for length := 1; length < minSteps; length++ {
			m := newModel(t)
			m.run(200, func(i int) { m.resize(listening, 100*min(max(i-start, 0), length)) })
			require.Zero(t, m.dumps, "from poll %d, for %d", start, length)
		}
	}
	m := newModel(t)
	assert.Zero(t, m.run(200, func(i int) { m.resize(listening, 1000-1000>>i) }).dumps, "ever more slowly")
}

func TestDaysOfTrafficAreNoLeak(t *testing.T) {
	const day = 24 * 60
	for seed := range uint64(4) {
		m, random := newModel(t), rand.New(rand.NewPCG(seed, 0))
		phase := random.IntN(day)
		m.run(4*day, func(i int) {
			load := 1.1 + math.Sin(2*math.Pi*float64(i+phase)/day)
			users := int(500*load) + random.IntN(5)
			m.resize(reading, users)
			m.resize(listening, users)
			m.replace(sending, int(load*(50+5*random.Float64())))
			m.replace(locking, random.IntN(3))
		})
		require.Empty(t, m.found, "seed %d", seed)
		require.LessOrEqual(t, m.dumps, 20, "seed %d", seed)
	}
}

func TestAQueueIsAHangOnlyIfNobodyLeavesIt(t *testing.T) {
	stuck := newModel(t)
	assert.Equal(t, []int{6}, stuck.run(100, func(i int) { stuck.resize(locking, 2+i/2) }).reportedAt())

	moving := newModel(t)
	assert.Empty(t, moving.run(200, func(int) { moving.replace(locking, 2) }).found)
	assert.LessOrEqual(t, moving.dumps, 10, "each look comes later than the one before")

	looping := newModel(t)
	looping.minutes[listening] = 9
	looping.resize(listening, 1)
	assert.Empty(t, looping.run(20, func(int) { looping.resize(locking, 1) }).found, "the runtime has not seen it wait a minute")
}

func TestTheLeakProfileNeedsNoSecondLook(t *testing.T) {
	m := newModel(t)
	m.leaked = map[spot]bool{sending: true}
	assert.Equal(t, []int{5}, m.run(100, func(int) { m.add(sending, 1) }).reportedAt())
	assert.Equal(t, "goroutine leak in main.send", m.found[5].Bug.Title)
	assert.Equal(t, 1, m.dumps)
}

func TestFullDumpsStayWithinTheirBudget(t *testing.T) {
	m := newModel(t)
	m.dumpsErr = errors.New("403")
	m.run(60, func(i int) { m.resize(listening, i) })
	assert.Equal(t, dumpsPerHour, m.dumps)
}

func TestWithoutAFullDumpTheProfileIsReported(t *testing.T) {
	large, refusing, leaking := newModel(t), newModel(t), newModel(t)
	large.resize(reading, 10_001)
	leaking.resize(reading, 10_001)
	refusing.dumpsErr, leaking.leaked = errors.New("403"), map[spot]bool{sending: true}
	assert.Equal(t, []int{9}, large.run(20, func(int) { large.resize(locking, 20) }).reportedAt())
	assert.Equal(t, []int{10}, refusing.run(20, func(int) { refusing.add(listening, 20) }).reportedAt())
	assert.Equal(t, []int{5}, leaking.run(20, func(int) { leaking.resize(sending, 1) }).reportedAt())
	assert.Zero(t, large.dumps+leaking.dumps)
	assert.Contains(t, large.found[9].Text, "20 @ 0x0 [sync.Mutex.Lock]")
}

func TestPlacesThatAreLeftAreForgotten(t *testing.T) {
	m := newModel(t)
	m.run(3000, func(i int) {
		m.ids = map[spot][]int{{fmt.Sprint("main.f", min(i, 100)), "sleep"}: make([]int, 1+i%2*9)}
	})
	assert.Len(t, m.process.trails, 1)
}
