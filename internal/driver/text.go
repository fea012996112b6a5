package driver

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A textCutter joins a dump's records and cuts the text into parts. It keeps the first part, which
// leaves last, and the part that is filling.
type textCutter struct {
	partSize, maxText int
	deliver           func(part string, after Progress)

	first     string
	buffer    []byte
	length    int  // of all text that was kept
	dropped   int  // bytes beyond maxText
	separator bool // the last record had no newline of its own

	sent    Progress
	resumed Progress // what had left before a restart
}

func (c *textCutter) add(text string) {
	if c.partSize == 0 {
		c.length += len(text)
		return
	}
	switch {
	case c.separator && len(c.buffer)+len(text) < c.partSize && c.maxText == 0 && c.length >= c.resumed.Offset:
		c.buffer = append(append(c.buffer, '\n'), text...)
		c.length += 1 + len(text)
	case c.separator:
		c.write("\n")
		fallthrough
	default:
		c.write(text)
	}
	c.separator = !strings.HasSuffix(text, "\n")
}

func (c *textCutter) write(text string) {
	if c.maxText > 0 && (c.dropped > 0 || c.length+len(text) > c.maxText) {
		room := 0
		if c.dropped == 0 {
			room = runeStart(text, c.maxText-c.length)
		}
		c.dropped += len(text) - room
		text = text[:room]
	}
	if c.length < c.resumed.Offset {
		text = c.skipSent(text)
	}
	c.length += len(text)
	for len(c.buffer)+len(text) > c.partSize {
		// One byte more than fits shows whether the cut falls inside a character.
		n := c.partSize + 1 - len(c.buffer)
		c.buffer, text = append(c.buffer, text[:n]...), text[n:]
		end := bytes.LastIndexByte(c.buffer[:c.partSize], '\n') + 1
		if end == 0 {
			end = runeStart(c.buffer, c.partSize)
		}
		c.cut(end)
	}
	c.buffer = append(c.buffer, text...)
}

// skipSent passes over the text that had left before a restart, and rebuilds the first part.
func (c *textCutter) skipSent(text string) (rest string) {
	n := min(len(text), c.resumed.Offset-c.length)
	if missing := c.resumed.First - c.length; missing > 0 && !c.resumed.Summarised {
		c.buffer = append(c.buffer, text[:min(n, missing)]...)
	}
	c.length += n
	if c.length == c.resumed.Offset {
		c.first, c.buffer = string(c.buffer), c.buffer[:0]
	}
	return text[n:]
}

// runeStart moves a cut back to the start of a character.
func runeStart[T string | []byte](text T, at int) int {
	for back := at; back > 0 && back > at-utf8.UTFMax && back < len(text); back-- {
		if utf8.RuneStart(text[back]) {
			return back
		}
	}
	return at
}

func (c *textCutter) cut(end int) {
	part := string(c.buffer[:end])
	c.buffer = c.buffer[:copy(c.buffer, c.buffer[end:])]
	c.sent.Offset += end
	c.sent.Parts++
	if c.sent.Parts == 1 {
		c.first, c.sent.First = part, end
	} else {
		c.deliver(part, c.sent)
	}
}

// flush sends on the part that is filling, and frees its memory.
func (c *textCutter) flush() {
	c.endResume()
	if len(c.buffer) > 0 || c.sent.Parts == 0 {
		c.cut(len(c.buffer))
	}
	c.buffer = nil
}

func (c *textCutter) total() int { return c.length + c.dropped }

func (c *textCutter) size() int { return len(c.first) + cap(c.buffer) }

// endResume stops passing over text. That matters where the journal ended early, at its limit:
// what it had of the first part is then all there is.
func (c *textCutter) endResume() {
	if c.length < c.resumed.Offset {
		c.first, c.buffer, c.length = string(c.buffer), nil, c.resumed.Offset
	}
}
