package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// Each of 50 services crashes, and the collector is killed at a random line of each dump: between
// two requests, during one, or before its answer gets out. A request with no answer is sent again.
func TestSIGKILLLosesNoAcceptedLine(t *testing.T) {
	t.Parallel()
	const kills, goroutines, inFlight = 50, 300, 400
	lines := collectortest.Journald(collectortest.Lines(crowd(t, goroutines)))
	random := rand.New(rand.NewPCG(4, 50))
	p := startPipeline(t, withStorage, neverIdle)

	resent := map[string]bool{}
	for kill := range kills {
		service := fmt.Sprint("service-", kill)
		accepted := 1 + random.IntN(len(lines)-inFlight-1)
		if kill < 9 { // also while the start is still tentative
			accepted = 1 + kill/3
		}
		p.send(service, lines[:accepted])
		next := lines[accepted : accepted+inFlight]
		switch kill % 3 {
		case 1:
			if p.killDuring(service, next, time.Duration(random.Int64N(int64(3*time.Millisecond)))) {
				accepted += inFlight
			} else {
				resent[service] = true
			}
		case 2:
			p.send(service, next)
			resent[service] = true
		}
		p.Kill()
		p.start()
		p.send(service, lines[accepted:])
	}
	require.NoError(t, p.Stop())
	t.Logf("%d of %d kills made the client send a request again", len(resent), kills)

	byService := map[string]collectortest.Records{}
	for _, r := range p.records() {
		byService[r.Str("service.name")] = append(byService[r.Str("service.name")], r)
	}
	require.Len(t, byService, kills)
	for service, records := range byService {
		assert.Empty(t, missing(lines, records), "lines lost of %s", service)
		dumps := records.Named(schema.EventDump)
		require.NotEmpty(t, dumps, service)
		id := dumps[0].Str(schema.ID)
		for _, dump := range dumps {
			assert.Equal(t, id, dump.Str(schema.ID), "%s crashed once, and has a %s", service, dump.Str(schema.Type))
		}
		assert.Equal(t, "panic", dumps[0].Str(schema.Type), service)
		assert.Equal(t, goroutines, dumps[0].Int(schema.GoroutineCount), service)
		assert.True(t, slices.Equal(lines, collectortest.Lines(records.Text(id))), "the text of %s", service)
	}
}

// killDuring kills the collector a moment after it starts a request, and reports whether that was accepted.
func (p *pipeline) killDuring(service string, lines []string, delay time.Duration) bool {
	logs := collectortest.AppendLines(plog.NewLogs(), service, lines)
	answer := make(chan error)
	go func() { answer <- collectortest.Send(p.otlp, logs) }()
	time.Sleep(delay)
	p.Kill()
	return <-answer == nil
}

// missing counts on lines that all differ.
func missing(lines []string, records collectortest.Records) []string {
	arrived := map[string]bool{}
	for _, r := range records {
		for _, line := range collectortest.Lines(r.Body().Str()) {
			arrived[line] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return arrived[line] })
}
