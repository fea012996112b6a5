package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/otel-gocrash/gocrash/internal/render"
	"github.com/otel-gocrash/gocrash/internal/render/text"
	"github.com/otel-gocrash/gocrash/internal/unpack"
)

// progressInterval is the time before the first report of progress, and between reports.
const progressInterval = 500 * time.Millisecond

// progress shows on one line of a terminal what takes so long. It is safe for concurrent use.
type progress struct {
	out      io.Writer
	terminal terminal
	now      func() time.Time

	mu    sync.Mutex
	due   time.Time
	shown bool
}

func newProgress(out io.Writer, t terminal) *progress {
	return &progress{out: out, terminal: t, now: time.Now, due: time.Now().Add(progressInterval)}
}

// show says how much of a log has been read, if it is time to. The name is cut to fit.
func (p *progress) show(name, amount string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := p.now(); !now.Before(p.due) {
		p.due = now.Add(progressInterval)
		p.draw(fmt.Sprintf("Reading %s: %s", render.ShortenLeft(render.Visible(name), p.room()-len("Reading : "+amount)), amount))
	}
}

// step shows a step of work that is known to be slow. An empty one ends it.
func (p *progress) step(doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal.redraws {
		p.draw(render.Shorten(render.Visible(doing), p.room()))
	}
}

// room is less than the terminal's width: a line that wraps could not be erased.
func (p *progress) room() int { return max(p.terminal.width, text.MinWidth) - 1 }

func (p *progress) draw(line string) {
	fmt.Fprint(p.out, "\r\x1b[K", line)
	p.shown = line != ""
}

// hide erases the line, and keeps it away while write runs.
func (p *progress) hide(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		p.draw("")
	}
	write()
}

// watch returns a reader of source that shows how much has been read. The size is 0 for a pipe.
func (p *progress) watch(source io.Reader, name string, size int64) io.Reader {
	if !p.terminal.redraws {
		return source
	}
	const megabyte = 1_000_000
	var read int64
	return unpack.ReaderFunc(func(buf []byte) (int, error) {
		n, err := source.Read(buf)
		read += int64(n)
		switch {
		case n == 0 || read < megabyte:
		case size >= read:
			p.show(name, fmt.Sprintf("%d%% of %d MB", 100*read/size, size/megabyte))
		default:
			p.show(name, fmt.Sprintf("%d MB", read/megabyte))
		}
		return n, err
	})
}
