package exits

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/logline"
)

// LinesWanted is how many of a process's last lines its last words need: an error's stack, or a usage text, can follow them.
const LinesWanted = 64

// noMessage matches what follows a message and is none.
var noMessage = regexp.MustCompile(`^(?:` +
	`[\w./%-]+\.(?:\(\*?[\w.\[\]]+\)\.)?[\w.\[\]]+|\S+\.(?:go|s):\d+(?: .*0x.*)?|` + // an error's stack
	`goroutine \d+ \[.*:|created by \S+\.\S+.*|` + // a goroutine's
	`at \S.*:\d+\)?|\.\.\. \d+ more|` + // Java's and Node's
	`exit status \d+` + // go run's last line
	`)$`)

// lastWords returns a run's last message.
func lastWords(lines []string) string {
	var texts []string
	for _, line := range lines {
		for text := range strings.Lines(entryOf(line).text) {
			if text = strings.TrimSpace(text); strings.ContainsFunc(text, unicode.IsLetter) {
				texts = append(texts, text)
			}
		}
	}
	// An error that was printed with its stacks has its outermost message last, each above its frames.
	var messages []string
	underFrames := false
	for _, text := range slices.Backward(withoutUsage(texts)) {
		switch {
		case noMessage.MatchString(text) || !isRecord(text) && grammar.IsFrame(text):
			underFrames = true
			continue
		case underFrames || len(messages) == 0:
			messages = append(messages, logline.Read(text).Message)
		}
		if !underFrames || isRecord(text) {
			break
		}
		underFrames = false
	}
	return strings.Join(messages, ": ")
}

// withoutUsage drops the help that flag and cobra print after an error, unless a message follows it.
func withoutUsage(texts []string) []string {
	for i, text := range slices.Backward(texts) {
		switch {
		case isRecord(text) || strings.HasPrefix(text, "Error: "):
			return texts
		case i > 0 && (text == "Usage:" || strings.HasPrefix(text, "Usage of ")):
			return texts[:i]
		}
	}
	return texts
}

func isRecord(text string) bool { return logline.Read(text).Logged }
