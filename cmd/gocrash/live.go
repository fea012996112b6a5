package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/unpack"
)

const (
	// idleTimeout is the processor's default.
	idleTimeout = 2 * time.Second
	// quietSpell is how long a pipe must have been silent to count as a log that is being followed.
	quietSpell = time.Second
	// lastCall is how long a pipe is still read after a signal: it may hold lines, and its
	// writer may have got the same signal and be printing its last.
	lastCall = 300 * time.Millisecond
)

// An interruptError is the cause of a run's early end.
type interruptError struct{ signal syscall.Signal }

func (e interruptError) Error() string { return e.signal.String() }

// untilSignal returns a context that ends at the first interrupt. A second one kills the process.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		got, _ := (<-signals).(syscall.Signal)
		signal.Stop(signals)
		cancel(interruptError{got})
	}()

	// In "./server 2>&1 | gocrash", Ctrl-\ asks the server for its stacks, and reaches both.
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGQUIT)
	}
	return ctx
}

// A feed reads a source that may block for ever, and fails soon after its context has ended.
type feed struct {
	io.Reader
	followed atomic.Bool // there has been a quiet spell
	ended    atomic.Bool
}

func newFeed(ctx context.Context, source io.Reader) *feed {
	r, w := io.Pipe()
	f := &feed{Reader: r}
	go func() {
		begun := false // the wait for the first bytes is only a slow start
		timed := unpack.ReaderFunc(func(p []byte) (int, error) {
			start := time.Now()
			n, err := source.Read(p)
			if begun && n > 0 && time.Since(start) >= quietSpell {
				f.followed.Store(true)
			}
			begun = true
			return n, err
		})
		const pipeSize = 64 << 10
		_, err := io.CopyBuffer(w, timed, make([]byte, pipeSize))
		f.ended.Store(true)
		w.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() {
		time.AfterFunc(lastCall, func() { w.CloseWithError(context.Cause(ctx)) })
	})
	return f
}

// isLive reports whether a dump came from a log that is being followed. A busy one is never
// quiet, but a dump can go idle in it.
func (f *feed) isLive(r *crash.Report) bool {
	return f != nil && (f.followed.Load() || r.End == crash.Idle && !f.ended.Load())
}
