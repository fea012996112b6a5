package sentry

import (
	"slices"
	"strings"
	"unicode"
)

// The protocol's limits, in bytes.
const (
	MaxEvent       = 1_000_000 // a little under 1 MiB
	MaxEnvironment = 64
	MaxRelease     = 200

	maxTag  = 200
	maxText = 8192
	maxNote = 2048 // three fit into a context
)

// Text cuts a message to its limit.
func Text(s string) string { return clip(s, maxText) }

// Note cuts a value of a context or a frame.
func Note(s string) string { return clip(s, maxNote) }

// Tag makes s one short line.
func Tag(s string) string {
	return clip(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s), maxTag)
}

var slashes = strings.NewReplacer("/", "-", `\`, "-")

// Name makes s a release or an environment, which Sentry puts into paths.
func Name(s string, limit int) string { return clip(Tag(slashes.Replace(s)), limit) }

func clip(s string, limit int) string {
	const ellipsis = "…"
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}

// trim gives up some of the least telling part, and reports whether there was any.
func (e *Event) trim() bool {
	const tellingThreads = 4 // enough for a hang's root and those who wait for it
	threads, crumbs := &e.Threads.Values, &e.Breadcrumbs.Values
	frames := &e.Exception.Values[0].Stacktrace.Frames
	switch {
	case len(*threads) > tellingThreads:
		*threads = (*threads)[:max(len(*threads)*3/4, tellingThreads)]
	case len(*crumbs) > 0:
		*crumbs = (*crumbs)[(len(*crumbs)+3)/4:]
	case len(*threads) > 1:
		*threads = (*threads)[:len(*threads)-1]
	case len(*frames) > 3:
		*frames = slices.Delete(*frames, len(*frames)/4, len(*frames)*3/4)
	default:
		return false
	}
	e.Contexts.Crash.Trimmed = true
	return true
}
