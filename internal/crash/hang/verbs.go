package hang

import "regexp"

// These guess from a function's name what it does.
var (
	// loopName matches a function that runs for an object's whole life.
	loopName = regexp.MustCompile(`^(?i:run|loop|serve|work|worker|watch|listen|monitor|janitor|main)$|(?:Loop|Worker|Watcher|Monitor|Janitor|Routine)$`)
	// starterName matches one that starts an object's own goroutines.
	starterName = firstWordIs("new|start|open|init|run")
	// restingName matches one that waits for as long as a program runs.
	restingName = firstWordIs("run|start|serve|listen|watch|wait|block|realMain")
	// stoppingName matches one that waits for work to end, and so should not wait long.
	stoppingName = firstWordIs("(?:graceful)?(?:stop|close|shutdown|disconnect|terminate|drain|teardown|quit|kill)")
)

func firstWordIs(verbs string) *regexp.Regexp {
	return regexp.MustCompile(`^(?i:` + verbs + `)(?:[A-Z]|$)`)
}
