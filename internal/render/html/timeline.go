package html

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/render"
)

// A chart is this many bars wide, and its highest bar is this high.
const (
	chartBars   = 36
	chartHeight = 20
)

// A timeline counts the dumps of each bug by the second.
type timeline struct {
	// origin is a time with a date if the logs have one. Times that do not compare with it are left out.
	origin  logline.Time
	times   map[time.Duration]logline.Time // the first that was seen at each offset
	moments map[moment]int
	dumps   int
}

type moment struct {
	bug    string
	offset time.Duration
}

func (t *timeline) add(c *render.Incident) {
	now := c.Origin.Time
	t.dumps++
	_, dated := now.At()
	_, wasDated := t.origin.At()
	if t.origin.IsZero() || dated && !wasDated {
		*t = timeline{origin: now, times: map[time.Duration]logline.Time{}, moments: map[moment]int{}, dumps: t.dumps}
	}
	offset, ok := t.offset(now)
	if ok {
		t.times[offset] = cmp.Or(t.times[offset], now)
		t.moments[moment{c.Bug.ID, offset}]++
	}
}

func (t *timeline) offset(now logline.Time) (time.Duration, bool) {
	gap, ok := now.Sub(t.origin)
	if at, dated := now.At(); dated {
		origin, _ := t.origin.At()
		gap, ok = at.Sub(origin), true
	}
	return gap.Round(time.Second), ok
}

// A chart has each bug's counts over one span of time. It is zero if the dumps span none.
type chart struct {
	From, To logline.Time
	Untimed  int // dumps that it leaves out
	bars     map[string][]bar
}

type bar struct{ X, Y, Height, Count int }

func (t *timeline) chart() chart {
	offsets := slices.Sorted(maps.Keys(t.times))
	if len(offsets) < 2 {
		return chart{}
	}
	first, last := offsets[0], offsets[len(offsets)-1]
	c := chart{From: t.times[first], To: t.times[last], Untimed: t.dumps, bars: map[string][]bar{}}
	counts, most := map[string]*[chartBars]int{}, 0
	for m, n := range t.moments {
		if counts[m.bug] == nil {
			counts[m.bug] = new([chartBars]int)
		}
		x := min(int(chartBars*(m.offset.Seconds()-first.Seconds())/(last.Seconds()-first.Seconds())), chartBars-1)
		counts[m.bug][x] += n
		most, c.Untimed = max(most, counts[m.bug][x]), c.Untimed-n
	}
	const leastHeight = 3
	for bug, row := range counts {
		for x, n := range row {
			if height := max(n*chartHeight/most, leastHeight); n > 0 {
				c.bars[bug] = append(c.bars[bug], bar{x, chartHeight - height, height, n})
			}
		}
	}
	return c
}
