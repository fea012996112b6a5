package main

import (
	"fmt"
	"io"
	"sync"
	"time"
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

// show prints the line, if it is time to. The subject is cut to fit.
func (p *progress) show(verb, subject, amount string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.now()
	if !p.terminal.redraws || now.Before(p.due) {
		return
	}
	// A line that wraps could not be erased.
	subject = shortenLeft(visible(subject), max(p.terminal.width, minWidth)-len(verb+" : "+amount+" "))
	fmt.Fprintf(p.out, "\r\x1b[K%s %s: %s", verb, subject, amount)
	p.due, p.shown = now.Add(progressInterval), true
}

// hide erases the line, and keeps it away while write runs.
func (p *progress) hide(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.shown = false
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
	return readerFunc(func(buf []byte) (int, error) {
		n, err := source.Read(buf)
		switch read += int64(n); {
		case n == 0 || read < megabyte:
		case size >= read:
			p.show("Reading", name, fmt.Sprintf("%d%% of %d MB", 100*read/size, size/megabyte))
		default:
			p.show("Reading", name, fmt.Sprintf("%d MB", read/megabyte))
		}
		return n, err
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
