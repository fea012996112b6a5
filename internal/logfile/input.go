package logfile

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
	"unsafe"
)

const (
	// blockSize fits a CPU's second-level cache, where the several passes over a block are cheap.
	blockSize = 256 << 10
	// maxLine is where a longer line is split, so that a log without line ends cannot fill the memory.
	maxLine = 64 << 20
)

// Text that was copied from a web page or a chat has these for its spaces.
const noBreakSpace = "\u00a0"

// An input cuts a log into blocks of whole lines, each of which ends in a line feed.
type input struct {
	log  io.Reader
	text io.Reader // of the log; nil until the first read
	// complain tells of a problem, this many lines after the last block.
	complain func(linesAhead int, problem string)

	buf     []byte
	used    int             // of buf, by the last block; the start of a line follows
	pending chan readResult // of a read that is under way
	err     error           // the log has ended

	hasLineFeed, endsInReturn         bool
	saidBinary, saidLong, saidOmitted bool
}

type readResult struct {
	n   int
	err error
}

func newInput(r io.Reader, complain func(linesAhead int, problem string)) *input {
	in := &input{log: &endOnce{source: r}, complain: complain}
	if buf, ok := buffers.Get().(*[]byte); ok {
		in.buf = *buf
	}
	return in
}

// buffers lets the files of a directory share a few.
var buffers sync.Pool

// close ends the use of the last block.
func (in *input) close() {
	if !in.reading() && cap(in.buf) <= 2*blockSize {
		buffers.Put(new(in.buf[:0]))
	}
	in.buf = nil
}

// reading reports whether a read has outlasted [input.await].
func (in *input) reading() bool { return in.pending != nil }

// next reads once, and returns the lines that are whole by then. They are valid until the next read.
func (in *input) next() string { return in.take(in.read(in.room())) }

// await is next for a live log. After limit it returns no lines, and leaves its read to the next call.
func (in *input) await(limit time.Duration) (block string, waited time.Duration) {
	if !in.reading() {
		in.pending = make(chan readResult, 1)
		go func(room []byte, result chan<- readResult) { result <- in.read(room) }(in.room(), in.pending)
	}
	start := time.Now()
	select {
	case result := <-in.pending:
		in.pending, waited = nil, min(time.Since(start), limit)
		return in.take(result), waited
	case <-time.After(limit):
		return "", limit
	}
}

func (in *input) read(room []byte) readResult {
	if in.text == nil {
		in.text = openExport(in.log)
	}
	n, err := in.text.Read(room)
	return readResult{n, err}
}

// room drops the last block, and returns the space for a read.
func (in *input) room() []byte {
	// A log that was truncated under its writer starts with a hole of any length.
	if rest := bytes.TrimLeft(in.buf[in.used:], "\x00"); len(rest) < len(in.buf) {
		in.buf, in.used = in.buf[:copy(in.buf, rest)], 0
	}
	in.buf = slices.Grow(in.buf, blockSize)
	return in.buf[len(in.buf):][:blockSize]
}

// take adds what was read into the room, and returns the whole lines.
func (in *input) take(result readResult) string {
	old := len(in.buf)
	in.buf, in.err = in.buf[:old+result.n], result.err
	in.endLines(old)

	block := in.buf[:in.used]
	in.checkText(block)
	if isJournalJSON(block) {
		block = in.spellMessages(block)
	}
	// Its last byte is the rare one: the first also starts the µ of a duration.
	if bytes.IndexByte(block, noBreakSpace[1]) >= 0 && bytes.Contains(block, []byte(noBreakSpace)) {
		block = bytes.ReplaceAll(block, []byte(noBreakSpace), []byte(" "))
	}
	return unsafe.String(unsafe.SliceData(block), len(block))
}

// endLines finds the last line end at or after from. A lone carriage return ends a line only in a
// log that has no line feed: elsewhere it redraws a progress bar.
func (in *input) endLines(from int) {
	full := in.err != nil || len(in.buf) >= maxLine
	in.hasLineFeed = in.hasLineFeed || bytes.IndexByte(in.buf[from:], '\n') >= 0
	if full && !in.hasLineFeed && !in.endsInReturn {
		in.endsInReturn, from = bytes.IndexByte(in.buf, '\r') >= 0, 0
	}
	if in.endsInReturn {
		copy(in.buf[from:], bytes.ReplaceAll(in.buf[from:], []byte("\r"), []byte("\n")))
	}
	if at := bytes.LastIndexByte(in.buf[from:], '\n'); at >= 0 {
		in.used = from + at + 1
	}

	tooLong := len(in.buf)-in.used >= maxLine
	if tooLong && !in.saidLong {
		in.saidLong = true
		in.complain(0, "it is longer than 64 MiB")
	}
	if tooLong || in.err != nil && in.used < len(in.buf) {
		in.buf = append(in.buf, '\n')
		in.used = len(in.buf)
	}
}

func (in *input) checkText(block []byte) {
	if in.saidBinary {
		return
	}
	if at := indexBinary(block); at >= 0 {
		in.saidBinary = true
		in.complain(bytes.Count(block[:at], []byte("\n")), "it is not text (convert UTF-32, or UTF-16 with no byte-order mark, with iconv, and a binary journal with journalctl --file)")
	}
}

// indexBinary finds binary data, which would otherwise pass for a log without a crash. All but the shortest
// has zero bytes, but so has a log with a hole, or with Docker's length before each line.
func indexBinary(block []byte) int {
	const lengthSize, shortest = 2, 1024
	isText := func(data []byte) bool { return strings.HasPrefix(http.DetectContentType(data), "text/") }
	rest := block
	for zero := bytes.IndexByte(rest, 0); zero >= 0; zero = bytes.IndexByte(rest, 0) {
		line, after, _ := bytes.Cut(bytes.TrimLeft(rest[zero:], "\x00"), []byte("\n"))
		if !isText(line[min(lengthSize, len(line)):]) {
			return len(block) - len(rest) + zero
		}
		rest = after
	}
	rest = rest[bytes.LastIndexByte(rest[:max(len(rest)-shortest, 0)], '\n')+1:]
	for line := range bytes.Lines(rest) {
		if !utf8.Valid(line) && !isText(line) {
			return len(block) - len(rest)
		}
		rest = rest[len(line):]
	}
	return -1
}

// endOnce repeats its source's first error, which a look ahead would otherwise use up.
type endOnce struct {
	source io.Reader
	err    error
}

func (r *endOnce) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.source.Read(p)
	}
	return n, r.err
}
