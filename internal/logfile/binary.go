package logfile

import (
	"bytes"
	"unicode/utf8"
)

// sampleSize is how many bytes are judged at a time.
const sampleSize = 256

// indexBinary returns where data is not text, or -1. Binary data would otherwise pass for a log
// without a crash. It is looked for at both ends and behind zero bytes, which is cheap.
func indexBinary(data []byte) int {
	for _, at := range []int{0, max(len(data)-sampleSize, 0)} {
		if isBinary(data[at:]) {
			return at
		}
	}
	for rest := data; ; rest = rest[min(len(rest), sampleSize):] {
		zero := bytes.IndexByte(rest, 0)
		if zero < 0 {
			return -1
		}
		if rest = bytes.TrimLeft(rest[zero:], "\x00"); isBinary(rest) {
			return len(data) - len(rest)
		}
	}
}

// isBinary is false for a few stray bytes, and for text in an old character set, which has no controls.
func isBinary(data []byte) bool {
	const minControls, minUnreadable = 4, 16
	data = data[:min(len(data), sampleSize)]
	var controls, invalid int
	previous := rune(-1)
	for _, r := range string(data) {
		switch {
		case r == utf8.RuneError:
			invalid++
		case r == 0 && previous == 0: // padding counts once
		case r < '\a', r > '\r' && r < ' ' && r != '\x1b':
			controls++
		}
		previous = r
	}
	return controls >= minControls && controls+invalid >= max(minUnreadable, len(data)/5)
}
