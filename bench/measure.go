package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A cost is what one run of a side took.
type cost struct {
	cpu, wall time.Duration
	allocs    uint64
}

// A side does one party's work once.
type side func() (cost, error)

// costs has an entry for each round.
type costs []cost

// alternate runs every side once a round. Each round starts with another side, so that none gains from its place.
func (b *bench) alternate(sides ...side) ([]costs, error) {
	all := make([]costs, len(sides))
	for round := range b.rounds {
		for turn := range sides {
			i := (round + turn) % len(sides)
			c, err := sides[i]()
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], c)
		}
	}
	return all, nil
}

// timed measures work in this process, with the garbage collection that it causes.
func timed(work func() error) (cost, error) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	cpuBefore, errBefore := cpuUsed()
	began := time.Now()
	err := work()
	wall := time.Since(began)
	cpuAfter, errAfter := cpuUsed()
	runtime.ReadMemStats(&after)
	return cost{cpuAfter - cpuBefore, wall, after.Mallocs - before.Mallocs}, errors.Join(err, errBefore, errAfter)
}

func cpuUsed() (time.Duration, error) {
	// The kernel books a running thread's time only at a tick, so let the threads go to sleep first.
	time.Sleep(5 * time.Millisecond)
	var used syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()), err
}

// repeated is a side that does short work n times, and reports the mean.
func repeated(n int, work func() error) side {
	return func() (cost, error) {
		c, err := timed(func() error {
			for range n {
				if err := work(); err != nil {
					return err
				}
			}
			return nil
		})
		return cost{c.cpu / time.Duration(n), c.wall / time.Duration(n), c.allocs / uint64(n)}, err
	}
}

// A figure has a value for each round.
type figure []float64

func (cs costs) each(value func(cost) float64) figure {
	f := make(figure, len(cs))
	for i, c := range cs {
		f[i] = value(c)
	}
	return f
}

func (cs costs) cpu() figure { return cs.each(func(c cost) float64 { return c.cpu.Seconds() }) }

func (cs costs) allocsPer(n int) figure {
	return cs.each(func(c cost) float64 { return float64(c.allocs) / float64(n) })
}

func (cs costs) nanosPer(n int) float64 { return cs.cpu().median() * 1e9 / float64(n) }

func (cs costs) megabytesPerSecond(size int) float64 { return float64(size) / 1e6 / cs.cpu().median() }

// over divides round by round, so that a slow spell of the machine cancels out.
func (f figure) over(divisor figure) figure {
	ratios := make(figure, len(f))
	for i := range f {
		ratios[i] = f[i] / divisor[i]
	}
	return ratios
}

func (f figure) minus(other figure) figure {
	rest := slices.Clone(f)
	for i := range rest {
		rest[i] -= other[i]
	}
	return rest
}

func (f figure) median() float64 {
	sorted := slices.Sorted(slices.Values(f))
	return (sorted[(len(f)-1)/2] + sorted[len(f)/2]) / 2
}

// String gives the median, the lowest and the highest.
func (f figure) String() string {
	return fmt.Sprintf("%.2f (%.2f to %.2f)", f.median(), slices.Min(f), slices.Max(f))
}

// A row is one line of the table.
type row struct{ work, measure, result, detail string }

const tableHead = "| Work | Measure | Result | Detail |\n|---|---|---|---|"

func (r row) String() string {
	return fmt.Sprintf("| %s | %s | %s | %s |", r.work, r.measure, r.result, r.detail)
}
