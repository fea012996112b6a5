package gocrashsentryexporter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/exporter/exporterhelper"

	"github.com/otel-gocrash/gocrash/exporter/gocrashsentryexporter/internal/sentry"
)

const (
	clientName = "gocrash"
	// defaultPause follows a 429 that does not say how long to wait.
	defaultPause = time.Minute
	maxPause     = 24 * time.Hour
	// maxAnswerSize is how much of an answer is read, and maxReasonSize how much of that an error repeats.
	maxAnswerSize = 64 << 10
	maxReasonSize = 200
)

var errLimited = errors.New("the tracker's rate limit holds")

// A project sends events to one DSN, within its rate limit.
type project struct {
	dsn
	version string // the collector's

	mu          sync.Mutex
	pausedUntil time.Time
}

// send's error tells exporterhelper whether and when to try again.
func (p *project) send(ctx context.Context, client *http.Client, d *dump) error {
	pause := p.pause(0)
	if pause > 0 {
		return exporterhelper.NewThrottleRetry(errLimited, pause)
	}
	envelope, err := sentry.Envelope(newEvent(d, sentry.SDK{Name: clientName, Version: p.version}), time.Now())
	if err != nil {
		return consumererror.NewPermanent(err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.envelopeURL, bytes.NewReader(envelope))
	if err != nil {
		return consumererror.NewPermanent(err)
	}
	request.Header.Set("Content-Type", sentry.ContentType)
	request.Header.Set("X-Sentry-Auth", "Sentry sentry_version=7, sentry_client="+clientName+"/"+p.version+", sentry_key="+string(p.key))

	response, err := client.Do(request)
	if err != nil {
		return errors.New(p.withoutKey(err.Error()))
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerSize)) // the status says all that matters
	pause = p.pause(pauseAfter(response))

	status := response.StatusCode
	err = fmt.Errorf("%s answered %d: %.*q", p.envelopeURL, status, maxReasonSize, p.withoutKey(string(answer)))
	switch {
	case status >= http.StatusOK && status < http.StatusMultipleChoices:
		return nil
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return exporterhelper.NewThrottleRetry(err, pause)
	default:
		return consumererror.NewPermanent(err)
	}
}

// withoutKey is for what a server says, which may repeat the request.
func (p *project) withoutKey(text string) string {
	return strings.ReplaceAll(text, string(p.key), p.key.String())
}

// pause makes the present pause last at least as long as given, and returns what is left of it.
func (p *project) pause(atLeast time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	left := max(time.Until(p.pausedUntil), atLeast)
	p.pausedUntil = time.Now().Add(left)
	return left
}

// pauseAfter returns for how long an answer, of any status, forbids further events.
func pauseAfter(response *http.Response) time.Duration {
	var pauses []time.Duration
	limits := strings.Join(response.Header.Values("X-Sentry-Rate-Limits"), ",")
	for limit := range strings.SplitSeq(limits, ",") { // SECONDS:CATEGORY;CATEGORY:...
		seconds, rest, _ := strings.Cut(strings.TrimSpace(limit), ":")
		categories, _, _ := strings.Cut(rest, ":")
		pause, ok := parseSeconds(seconds)
		if ok && (categories == "" || slices.Contains(strings.Split(categories, ";"), "error")) {
			pauses = append(pauses, pause)
		}
	}
	if len(pauses) > 0 {
		return slices.Max(pauses)
	}
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return 0
	}

	retryAfter := response.Header.Get("Retry-After")
	pause, inSeconds := parseSeconds(retryAfter)
	date, err := http.ParseTime(retryAfter)
	switch {
	case inSeconds:
		return pause
	case err == nil:
		return min(max(time.Until(date), 0), maxPause)
	case response.StatusCode == http.StatusTooManyRequests:
		return defaultPause
	default:
		return 0
	}
}

func parseSeconds(text string) (time.Duration, bool) {
	seconds, err := strconv.ParseFloat(text, 64)
	return time.Duration(min(seconds, maxPause.Seconds()) * float64(time.Second)), err == nil && seconds >= 0
}
