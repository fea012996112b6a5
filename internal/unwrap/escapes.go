package unwrap

import (
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/traceback"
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
	// After Go's own start, the rest of the line is a message.
	if s, ok := traceback.FindStart(line); ok && s.Form != traceback.FormStack && s.Wrapped {
		return strings.ReplaceAll(line[:s.Offset], "#011", "\t") + line[s.Offset:]
	}
	return strings.ReplaceAll(line, "#011", "\t")
}
