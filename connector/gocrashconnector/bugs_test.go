package gocrashconnector

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

func perBug(c *Config) { c.PerBug = true }

// bugIn returns a dump of the bug "b1-ID", which has a function of its own. id is in hex digits.
func bugIn(service, id, release string) plog.Logs {
	return crash(service, raw{schema.BugID: "b1-" + id, schema.BugTitle: "nil dereference in main.f" + id, schema.Release: release})
}

// variant returns a dump of one of many bugs that differ only in their message.
func variant(service, function string, n int) plog.Logs {
	return crash(service, raw{
		schema.Cause: "other", schema.BugID: fmt.Sprintf("b1-%x%x", function, n), schema.BugTitle: fmt.Sprint("panic in main.", function, ": no user ", n),
	})
}

func TestBugsAreCountedOnlyIfAsked(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		r.send(bugIn("shop", "a", "v1"))
		time.Sleep(2 * interval)
		assert.Empty(t, r.samples(bugs))
		assert.Empty(t, r.samples(lastSeen))
	})
}

func TestABugHasACountAndALastSightingForEachRelease(t *testing.T) {
	withRig(t, perBug, func(t *testing.T, r *rig) {
		first := time.Now().Unix() - 5
		r.send(aged(5*time.Second, bugIn("shop", "a", "v1")))
		want := raw{
			attrWorkload: "shop", schema.Type: "panic", schema.Cause: "nil_dereference",
			schema.BugID: "b1-a", schema.BugTitle: "nil dereference in main.fa", schema.Release: "v1",
		}
		assert.Equal(t, want, r.samples(bugs)[0].attributes)
		assert.Equal(t, want, r.samples(lastSeen)[0].attributes)
		assert.Equal(t, []int64{0}, r.samples(bugs).values())
		assert.Equal(t, []int64{first}, r.samples(lastSeen).values(), "the sighting does not wait for the count")

		time.Sleep(time.Second)
		r.send(bugIn("shop", "a", "v1"))
		r.send(aged(time.Hour, bugIn("shop", "a", "v1")))
		r.send(bugIn("shop", "a", ""))
		r.send(crash("shop", nil))
		time.Sleep(2 * interval)
		assert.Equal(t, map[any]int64{"v1": 3, nil: 1}, r.samples(bugs).latest(schema.Release))
		assert.Equal(t, []int64{first, first + 6}, slices.Compact(r.samples(lastSeen).where(schema.Release, "v1").values()))
	})
}

func TestTooManyBugsOverflowUntilOneIsQuiet(t *testing.T) {
	withRig(t, perBug, func(t *testing.T, r *rig) {
		for i := range maxBugs + 7 {
			r.send(bugIn("shop", fmt.Sprint(i), "v1"))
		}
		r.send(bugIn("till", "abc", "v1"))
		time.Sleep(2 * interval)
		counts := r.samples(bugs).latest(schema.BugID)
		assert.Len(t, counts, maxBugs+2)
		assert.EqualValues(t, 7, counts[overflowBug.id])
		assert.Equal(t, raw{
			attrWorkload: "shop", attrOverflow: true, schema.Type: "panic", schema.Cause: "nil_dereference",
			schema.BugID: "overflow", schema.BugTitle: "other bugs",
		}, r.samples(lastSeen).where(schema.BugID, overflowBug.id)[0].attributes)
		assert.Equal(t, 1, r.logs.FilterMessageSnippet("too many bugs").Len())

		size := r.Logs.(*crashConnector).table.size()
		time.Sleep(bugPatience)
		r.send(bugIn("shop", "fed", "v2"))
		time.Sleep(2 * interval)
		assert.EqualValues(t, 1, r.samples(bugs).latest(schema.BugID)["b1-fed"])
		assert.Equal(t, size, r.Logs.(*crashConnector).table.size())
	})
}

func TestBugsLeaveRoomForWorkloads(t *testing.T) {
	withRig(t, func(c *Config) { c.PerBug, c.MaxSeries = true, 20 }, func(t *testing.T, r *rig) {
		for i := range 50 {
			r.send(bugIn("shop", fmt.Sprint(i), "v1"))
		}
		for i := range 50 {
			r.send(bugIn(fmt.Sprint("service-", i), fmt.Sprint(i), "v1"))
		}
		time.Sleep(2 * interval)
		assert.EqualValues(t, 1, r.samples(dumps).latest(attrWorkload)["service-2"])
		assert.EqualValues(t, 20+3, r.Logs.(*crashConnector).table.size(), "the overflow workload names no bug")
	})
}

func TestNoCrowdKeepsANewBugOut(t *testing.T) {
	const dumpsOfACrowd = 3 * maxBugs
	for name, crowd := range map[string]func(n int) plog.Logs{
		"one function's variants":   func(n int) plog.Logs { return variant("shop", "find", n) },
		"nine functions' variants":  func(n int) plog.Logs { return variant("shop", fmt.Sprint("f", n%9), n) },
		"one bug's releases":        func(n int) plog.Logs { return bugIn("shop", "a", fmt.Sprint("v", n)) },
		"other workloads' variants": func(n int) plog.Logs { return variant(fmt.Sprint("other-", n%3), "find", n) },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(c *Config) { c.PerBug, c.MaxSeries = true, 5*maxBugs }, func(t *testing.T, r *rig) {
				for n := range dumpsOfACrowd {
					r.send(crowd(n))
				}
				r.send(bugIn("shop", "fed", "v1"))
				for n := range dumpsOfACrowd {
					r.send(crowd(dumpsOfACrowd + n))
				}
				time.Sleep(2 * interval)

				assert.EqualValues(t, 1, r.samples(bugs).latest(schema.BugID)["b1-fed"])
				var counted, places int64
				r.Logs.(*crashConnector).table.visit(func(s *series) {
					if s.key.Metric == metricBugs {
						counted, places = counted+s.value, places+1
					}
				})
				assert.EqualValues(t, 2*dumpsOfACrowd+1, counted, "no dump is lost with a place")
				assert.Less(t, places, int64(3*maxBugs/2))
			})
		})
	}
}

// A silence goes by the id, so a bug that has a place must keep its id.
func TestFurtherReleasesCountUnderTheirBug(t *testing.T) {
	withRig(t, perBug, func(t *testing.T, r *rig) {
		for n := range maxBugs {
			r.send(bugIn("shop", "a", fmt.Sprint("v", n)))
		}
		time.Sleep(2 * interval)
		for n := range 7 {
			r.send(bugIn("shop", "a", fmt.Sprint("v1.", n)))
		}
		time.Sleep(2 * interval)
		assert.EqualValues(t, 7, r.samples(bugs).latest(schema.Release)[nil])
		assert.Empty(t, r.samples(bugs).where(schema.BugID, overflowBug.id))
	})
}

// updateOf returns an update of shop's dump "1".
func updateOf(goroutines int, found ...any) plog.Logs {
	logs := crash("shop", raw{
		schema.ID: "1", schema.GoroutineCount: goroutines, schema.GoroutineStates: raw{"select": goroutines}, schema.Findings: found,
	})
	firstRecord(logs).SetEventName(schema.EventUpdate)
	return logs
}

func TestAnUpdateMovesGaugesAndCountsOnlyNewFindings(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		dump := updateOf(99, "stuck")
		firstRecord(dump).SetEventName(schema.EventDump)
		r.send(dump)
		r.send(updateOf(300, "pileup", "stuck"))
		r.send(updateOf(300, "pileup", "stuck"))
		r.send(updateOf(200, "pileup")) // an earlier one, sent again
		r.send(dump)
		time.Sleep(2 * interval)

		assert.Equal(t, map[any]int64{"shop": 1}, r.samples(dumps).latest(attrWorkload))
		assert.Equal(t, map[any]int64{"stuck": 1, "pileup": 1}, r.samples(findings).latest(attrFinding))
		assert.Equal(t, map[any]int64{"select": 300}, r.samples(goroutines).latest(attrState))
	})
}
