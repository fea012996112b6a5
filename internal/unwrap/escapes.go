package unwrap

import (
	"strings"
	"unicode"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

// needsDecoding marks the bytes with which anything starts that a Decoder undoes.
var needsDecoding = [256]uint8{'\n': 1, '\x1b': 1, '"': 1, '\\': 1, '#': 1, 0xc2: 1, 0xef: 1}

func isPlain(s string) bool {
	var found uint8
	for ; len(s) >= 8; s = s[8:] {
		found |= needsDecoding[s[0]] | needsDecoding[s[1]] | needsDecoding[s[2]] | needsDecoding[s[3]] |
			needsDecoding[s[4]] | needsDecoding[s[5]] | needsDecoding[s[6]] | needsDecoding[s[7]]
	}
	for i := range len(s) {
		found |= needsDecoding[s[i]]
	}
	return found == 0
}

// clean is [logline.Clean], and also restores the tabs that rsyslog wrote as "#011".
func clean(line string) string {
	line = logline.Clean(line)
	if strings.IndexByte(line, '#') < 0 || !strings.Contains(line, "#011") {
		return line
	}
	message := messageAt(line)
	return strings.ReplaceAll(line[:message], "#011", "\t") + line[message:]
}

// messageAt returns where the text after a line's prefix begins, if it begins with an anchor and a colon
// soon follows. The rest is then a message, whatever it looks like. For other lines it returns their length.
func messageAt(line string) int {
	const maxPhrase = 48
	head := line[:min(len(line), logline.MaxPrefix)]
	for at := range scan.All(head) {
		start := len(strings.TrimRightFunc(line[:at], unicode.IsLetter))
		phrase, _, found := strings.Cut(line[start:min(len(line), start+maxPhrase)], ":")
		isPhrase := found && !strings.ContainsAny(phrase, `"=|/-[`) && strings.Count(phrase, " ") <= 1 || strings.HasPrefix(line[at:], goroutine)
		if isPhrase && logline.IsPrefix(line[:start], false) {
			return start
		}
	}
	return len(line)
}
