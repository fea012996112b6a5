package logfile

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/traceback"
)

// isJournalJSON looks only at the first line and a little more, which spares other logs a pass.
func isJournalJSON(block []byte) bool {
	const fewEntries = 4 << 10
	end := min(bytes.IndexByte(block, '\n')+fewEntries, len(block))
	return bytes.Contains(block[:end], []byte(`"__CURSOR"`))
}

// spellMessages makes a string of each message that journalctl has printed as a list of numbers, as it does
// for colours and invalid UTF-8. It tells of one that is null, as those of over 4 KiB are.
func (in *input) spellMessages(block []byte) []byte {
	var spelled []byte
	copied := 0
	for rest := block; ; {
		before, after, found := bytes.Cut(rest, []byte(`MESSAGE"`)) // a quote is too common to search for first
		rest = bytes.TrimLeft(after, " :")
		at := len(block) - len(rest)
		switch {
		case !found && spelled == nil:
			return block
		case !found:
			return append(spelled, block[copied:]...)
		case !bytes.HasSuffix(before, []byte(`"`)):
		case bytes.HasPrefix(rest, []byte("null")) && !in.saidOmitted:
			in.saidOmitted = true
			in.complain(bytes.Count(block[:at], []byte("\n")), "journalctl has left out a long message (export it with --all)")
		case bytes.HasPrefix(rest, []byte("[")):
			var message []byte
			list := rest[:bytes.IndexAny(rest, "]\n")+1]
			if json.Unmarshal(list, &message) == nil {
				text, _ := json.Marshal(string(message)) // no string fails
				spelled, copied = append(append(spelled, block[copied:at]...), text...), at+len(list)
			}
		}
	}
}

// checkHidden tells of a line that journalctl has printed as "[22B blob data]", as it does for invalid UTF-8.
// Many journals have some, so it takes one that stands where a panic's value would.
func (s *scanner) checkHidden(line string) {
	if s.afterHidden && !s.saidHidden {
		if _, _, s.saidHidden = traceback.FindHeader(line); s.saidHidden {
			s.failAt(s.line-1, "journalctl has left out the line above a stack (export it with --all)", "a crash may pass for a stack dump")
		}
	}
	s.afterHidden = strings.Contains(line, " blob data]")
}
