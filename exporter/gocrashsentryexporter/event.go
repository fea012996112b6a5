package gocrashsentryexporter

import (
	"cmp"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/exporter/gocrashsentryexporter/internal/sentry"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

// maxBreadcrumbs is what Sentry keeps.
const maxBreadcrumbs = 100

// The attributes of the record and of its resource that become tags.
var (
	recordTags   = []string{schema.ID, schema.BugID, schema.Type, schema.Cause, schema.TestCase}
	resourceTags = []string{"k8s.cluster.name", "k8s.namespace.name", "k8s.pod.name", "k8s.container.name", "k8s.node.name", "host.name"}
)

func newEvent(d *dump, sdk sentry.SDK) *sentry.Event {
	diagnosis := sentry.Text(d.text(schema.Diagnosis))
	e := &sentry.Event{
		ID:          d.eventID.String(),
		Timestamp:   d.Time.UTC(),
		Platform:    "go",
		Level:       level(d),
		SDK:         sdk,
		Environment: sentry.Name(cmp.Or(d.resourceText("deployment.environment.name"), d.resourceText("deployment.environment")), sentry.MaxEnvironment),
		ServerName:  sentry.Tag(cmp.Or(d.resourceText("k8s.pod.name"), d.resourceText("host.name"))),
		Tags:        tags(d),
		LogEntry:    sentry.LogEntry{Message: diagnosis, Formatted: diagnosis},
		Contexts: sentry.Contexts{
			Trace: trace(d),
			Crash: sentry.Crash{
				Title: sentry.Tag(d.BugTitle), Diagnosis: sentry.Note(diagnosis), SourceURL: sentry.Note(d.SourceURL), Goroutines: d.Goroutines,
			},
		},
		Breadcrumbs: sentry.List[sentry.Breadcrumb]{Values: breadcrumbs(d)},
	}
	if d.BugID != "" {
		e.Fingerprint = []string{sentry.Tag(d.BugID)}
	}
	if d.Release != "" {
		e.Release = sentry.Name(d.workload+"@"+d.Release, sentry.MaxRelease)
	}

	// A title has the form "panic in main.checkout: no such order".
	title, _, _ := strings.Cut(d.BugTitle, ": ")
	exception := sentry.Exception{
		Type:      sentry.Tag(cmp.Or(d.text(schema.ExceptionType), title, d.Type)),
		Value:     sentry.Text(cmp.Or(d.text(schema.ExceptionMessage), diagnosis)),
		Mechanism: sentry.Mechanism{Type: clientName, Handled: !d.Fatal},
	}
	if d.isHang() { // its message says only how the dump was taken
		exception.Type, exception.Value = sentry.Tag(title), cmp.Or(diagnosis, exception.Value)
	}
	e.Threads.Values = threads(d)
	if len(e.Threads.Values) > 0 {
		first := &e.Threads.Values[0] // its stack stands only in the exception
		exception.ThreadID, exception.Stacktrace, first.Stacktrace = first.ID, first.Stacktrace, sentry.Stacktrace{}
		first.Current, first.Crashed = true, d.Fatal
	}
	e.Exception.Values = []sentry.Exception{exception}
	return e
}

// isHang reports whether the bug is named after a finding, and not after a goroutine that failed.
func (d *dump) isHang() bool {
	return len(d.Findings) > 0 && strings.HasPrefix(d.BugTitle, schema.FaultTitle(d.Findings[0]))
}

func level(d *dump) sentry.Level {
	switch {
	case d.Fatal:
		return sentry.Fatal
	case parser.Kind(d.Type) == parser.StackDump:
		return sentry.Warning
	default:
		return sentry.Error
	}
}

func tags(d *dump) map[string]string {
	tags := map[string]string{}
	put := func(name, value string) {
		if value != "" {
			tags[name] = sentry.Tag(value)
		}
	}
	put("service", d.workload)
	put(schema.Findings, strings.Join(d.Findings, ","))
	for _, name := range recordTags {
		put(name, d.text(name))
	}
	for _, name := range resourceTags {
		put(name, d.resourceText(name))
	}
	return tags
}

func trace(d *dump) sentry.Trace {
	if d.record.TraceID().IsEmpty() {
		return sentry.Trace{}
	}
	// Sentry drops a trace that has no span.
	return sentry.Trace{TraceID: d.record.TraceID().String(), SpanID: cmp.Or(d.record.SpanID().String(), d.eventID.String()[:16])}
}

// breadcrumbs are the process's last lines. Their own times are not kept, so each has the dump's.
func breadcrumbs(d *dump) []sentry.Breadcrumb {
	var crumbs []sentry.Breadcrumb
	for _, r := range d.details {
		if r.EventName() != schema.EventContext {
			continue
		}
		for line := range strings.Lines(r.Body().AsString()) {
			crumbs = append(crumbs, sentry.Breadcrumb{
				Timestamp: d.Time.UTC().Truncate(time.Millisecond), Category: "log", Message: sentry.Text(strings.TrimSuffix(line, "\n")),
			})
		}
	}
	return crumbs[max(len(crumbs)-maxBreadcrumbs, 0):]
}
