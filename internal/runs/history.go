package runs

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// maxLine is where a line is cut. A logger's record must stay whole, for a dump may take its message from it.
const maxLine = 64 << 10

// A bound says how many of a log's last lines are kept.
type bound struct{ lines, bytes int }

// A history holds copies of a log's last lines in one buffer, behind some that are no longer kept.
type history struct {
	text  []byte
	slots []slot
}

// A slot is a line without its text.
type slot struct {
	number        Seq
	time, arrived int64
	size          int32
	marks         Marks
	channel       logline.Channel
}

const slotSize = 32

// size estimates the bytes of a history, with those of its log and its run.
func (h *history) size() int { return 768 + cap(h.text) + slotSize*cap(h.slots) }

// tail returns where the last of count lines begin that are within the bound, and the size of their text.
func (b bound) tail(count int, size func(int) int) (from, bytes int) {
	for from = count; from > max(count-b.lines, 0); from-- {
		next := min(size(from-1), maxLine, b.bytes)
		if from < count && bytes+next+(count-from)*slotSize > b.bytes {
			break
		}
		bytes += next
	}
	return from, bytes
}

func (b bound) ofLines(lines []Line) (from, bytes int) {
	return b.tail(len(lines), func(i int) int { return len(lines[i].Text) })
}

// ofSlots counts a line whole, although a bound that has shrunk since would have cut it.
func (b bound) ofSlots(slots []slot) (from, bytes int) {
	from, _ = b.tail(len(slots), func(i int) int { return int(slots[i].size) })
	for _, s := range slots[from:] {
		bytes += int(s.size)
	}
	return from, bytes
}

func (b bound) cut(text string) string { return cut(text, min(maxLine, b.bytes)) }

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

func (h *history) add(b bound, lines []Line) {
	from, bytes := b.ofLines(lines)
	if from > 0 {
		h.text, h.slots, lines = h.text[:0], h.slots[:0], lines[from:]
	}
	if len(h.text)+bytes > cap(h.text) || len(h.slots)+len(lines) > cap(h.slots) {
		from, kept := b.ofSlots(h.slots)
		h.text, h.slots = moved(h.text, len(h.text)-kept, bytes), moved(h.slots, from, len(lines))
	}
	for i := range lines {
		l := &lines[i]
		text := b.cut(l.Text)
		h.text = append(h.text, text...)
		h.slots = h.slots[:len(h.slots)+1]
		s := &h.slots[len(h.slots)-1] // a literal would be copied, which takes longer than the text
		s.number, s.time, s.arrived, s.size, s.marks, s.channel = l.Number, l.Time, l.Arrived, int32(len(text)), l.Marks, l.Channel
	}
}

// moved returns buffer[from:] with room for more. It leaves some to spare, so that lines are seldom moved.
func moved[T byte | slot](buffer []T, from, more int) []T {
	to := buffer[:0]
	if need := len(buffer) - from + more; need+need/4 > cap(buffer) {
		to = make([]T, 0, need+need/2)
	}
	return append(to, buffer[from:]...)
}

// lines returns copies of the lines within the bound that lack some marks, oldest first. One that was held has come late.
func (h *history) lines(b bound, without Marks) []Line {
	from, bytes := b.ofSlots(h.slots)
	for ; from < len(h.slots) && h.slots[from].marks&without != 0; from++ {
		bytes -= int(h.slots[from].size)
	}
	text, lines := string(h.text[len(h.text)-bytes:]), make([]Line, 0, len(h.slots)-from)
	for _, s := range h.slots[from:] {
		if s.marks&without == 0 {
			lines = append(lines, Line{Text: text[:s.size], Channel: s.channel, Number: s.number, Time: s.time, Arrived: s.arrived, Marks: s.marks})
		}
		text = text[s.size:]
	}
	slices.SortStableFunc(lines, byNumber)
	return lines
}

func byNumber(a, b Line) int { return cmp.Compare(a.Number, b.Number) }

// last returns the slot that was filled last, or a zero one.
func (h *history) last() slot {
	if len(h.slots) == 0 {
		return slot{}
	}
	return h.slots[len(h.slots)-1]
}

// shrink frees all that is beyond a smaller bound.
func (h *history) shrink(b bound) {
	lines := h.lines(b, 0)
	*h = history{}
	h.add(b, lines)
}
