package logfile

import (
	"bytes"
	"encoding/json"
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
