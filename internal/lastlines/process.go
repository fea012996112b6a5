package lastlines

import "unicode/utf8"

// A process holds its lines' text in one buffer, behind that of lines that have gone.
type process struct {
	key   Key
	heard bool // since its last turn to be forgotten
	count int  // lines ever added

	text  []byte
	slots []slot // a ring
	next  int    // the slot to fill, which holds the oldest line
}

// A slot is a line's place in the text. One that was never filled is empty, at 0.
type slot struct {
	start, end int32
	channel    string
}

func (p *process) size() int {
	const overhead, slotSize = 192, 24
	return overhead + slotSize*len(p.slots) + cap(p.text)
}

func (p *process) add(run []Line, maxBytes int) {
	p.count += len(run)
	for _, line := range run[max(len(run)-len(p.slots), 0):] {
		text := cut(line.Text, maxBytes)
		if len(p.text)+len(text) > cap(p.text) {
			p.makeRoom(len(text))
		}
		start := len(p.text)
		p.text = append(p.text, text...)
		p.slots[p.next] = slot{int32(start), int32(len(p.text)), line.Channel}
		if p.next++; p.next == len(p.slots) {
			p.next = 0
		}
	}
}

// makeRoom moves the lines to the start of the buffer. It grows the buffer unless that leaves a third
// of it free, so that lines are seldom moved.
func (p *process) makeRoom(more int) {
	gone := p.slots[p.next].start
	live := p.text[gone:]
	if need := len(live) + more; need > cap(p.text)*2/3 {
		p.text = make([]byte, 0, 2*need)
	}
	p.text = append(p.text[:0], live...)
	for i := range p.slots {
		p.slots[i].start -= gone
		p.slots[i].end -= gone
	}
}

func (p *process) last(n int) []Line {
	lines := make([]Line, min(n, p.count, len(p.slots)))
	for i := range lines {
		s := p.slots[(p.next+len(p.slots)-len(lines)+i)%len(p.slots)]
		lines[i] = Line{string(p.text[s.start:s.end]), s.channel}
	}
	return lines
}

// cut shortens text to at most n bytes, and not inside a character.
func cut(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}
