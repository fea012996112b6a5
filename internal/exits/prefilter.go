package exits

import (
	"slices"
	"strings"
)

// MayTell reports whether a line may be evidence of a death. It allocates nothing, and it looks for
// rare letters first, which makes the search fast.
func MayTell(line string) bool {
	return around(line, "F", isCapitalMark) || around(line, "fatal", isLevelValue) ||
		around(line, "kill", isOOMKill) || strings.Contains(line, "Killed process ") || strings.Contains(line, "xited, code=")
}

// around reports whether fits holds for the text before and after some occurrence of anchor.
func around(line, anchor string, fits func(before, after string) bool) bool {
	for from := 0; ; from += len(anchor) {
		at := strings.Index(line[from:], anchor)
		if at < 0 {
			return false
		}
		if from += at; fits(line[:from], line[from+len(anchor):]) {
			return true
		}
	}
}

// isCapitalMark matches FATA and FTL, and a FATAL that can be Go's.
func isCapitalMark(before, after string) bool {
	if strings.HasPrefix(after, "ATAL") || strings.HasPrefix(after, "atal") {
		return strings.HasSuffix(before, "=") || strings.Contains(before, ".go") || strings.Contains(after, ".go")
	}
	return strings.HasPrefix(after, "ATA") || strings.HasPrefix(after, "TL")
}

// levelFrames stand before and after a level. The last is a colour's.
var levelFrames = [][2]string{{`"`, `"`}, {`"`, `\"`}, {"=", ""}, {"\t", "\t"}, {"[", "]"}, {"m", "\x1b"}}

func isLevelValue(before, after string) bool {
	return slices.ContainsFunc(levelFrames, func(frame [2]string) bool {
		return strings.HasSuffix(before, frame[0]) && strings.HasPrefix(after, frame[1])
	})
}

func isOOMKill(before, _ string) bool {
	return strings.HasSuffix(before, "oom-") || strings.HasSuffix(before, "OOM ")
}
