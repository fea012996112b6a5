package gocrashprocessor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/crashlog"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
)

// The processor hands the driver only some lines, and recalls others from earlier batches. That must
// give what a scanner finds.
func TestBatchesChangeNoDump(t *testing.T) {
	for _, f := range crashtest.Fixtures(t) {
		if f.Release < "go1.26" {
			continue
		}
		lines := strings.Split(strings.TrimSuffix(f.Text, "\n"), "\n")
		var want []string
		for s := crashlog.NewScanner(strings.NewReader(f.Text)); s.Scan(); {
			d := s.Report().Dump
			want = append(want, fmt.Sprintf("%s: %.100s, %d", d.Kind, d.Message, d.Count))
		}

		for _, size := range []int{1, len(lines)} {
			inBubble(t, nil, func(t *testing.T, r *rig) {
				for batch := range slices.Chunk(lines, size) {
					r.send("shop", batch...)
				}
				var got []string
				for _, dump := range r.idle() {
					got = append(got, fmt.Sprintf("%s: %.100s, %s", dump.attr(schema.Type), dump.attr(schema.ExceptionMessage), dump.attr(schema.GoroutineCount)))
				}
				assert.ElementsMatch(t, want, got, "%s in batches of %d", f, size)
			})
		}
	}
}

func TestFramesWithNoAnchorFollowAMention(t *testing.T) {
	const mention = "worker: recovered from panic in job 7"
	frames := []string{"main.job.func1", "\t/src/main.go:9", "runtime.gopanic", "\t/go/src/runtime/panic.go:792", "main.job", "\t/src/main.go:12"}
	for _, size := range []int{1, 7} {
		inBubble(t, nil, func(t *testing.T, r *rig) {
			for batch := range slices.Chunk(append([]string{mention}, frames...), size) {
				r.send("shop", batch...)
			}
			assert.Equal(t, []string{mention}, r.next.ordinary(), "a mention is never held")
			assert.Equal(t, []string{"recovered_panic: " + mention}, r.deaths())
			assert.Equal(t, strings.Join(frames, "\n"), r.idle()[0].Body().Str())
		})
	}
}
