package hang

import (
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/ascii"
)

// This file guesses from a function's name what it does.

// isLoopName matches a function that runs for an object's whole life.
func isLoopName(name string) bool {
	is := func(word string) bool { return strings.EqualFold(name, word) }
	endsIn := func(word string) bool { return strings.HasSuffix(name, word) }
	return slices.ContainsFunc([]string{"run", "loop", "serve", "work", "worker", "watch", "listen", "monitor", "janitor", "main"}, is) ||
		slices.ContainsFunc([]string{"Loop", "Worker", "Watcher", "Monitor", "Janitor", "Routine"}, endsIn)
}

// isStarterName matches a function that starts an object's own goroutines.
func isStarterName(name string) bool {
	return hasVerb(name, "new", "start", "open", "init", "run")
}

// isRestingName matches a function that waits for as long as a program runs.
func isRestingName(name string) bool {
	return hasVerb(name, "run", "start", "serve", "listen", "watch", "wait", "block", "realMain")
}

// isStoppingName matches a function that waits for work to end, and so should not wait long.
func isStoppingName(name string) bool {
	if ascii.HasPrefixFold(name, "graceful") {
		name = name[len("graceful"):]
	}
	return hasVerb(name, "stop", "close", "shutdown", "disconnect", "terminate", "drain", "teardown", "quit", "kill")
}

// hasVerb reports whether a name's first word is one of the verbs.
func hasVerb(name string, verbs ...string) bool {
	return slices.ContainsFunc(verbs, func(verb string) bool {
		return ascii.HasPrefixFold(name, verb) && (len(name) == len(verb) || ascii.IsUpper(name[len(verb)]))
	})
}
