package main

import (
	"context"
	"io"
	"io/fs"
	"os"

	"github.com/otel-gocrash/gocrash/internal/unpack"
)

const stdinArgument = "-"

// isStream reports whether reading the file may block, or use its data up.
func (f logFile) isStream() bool {
	info, err := os.Stat(f.name)
	return f.name == stdinArgument || isAddress(f.name) || err == nil && !info.Mode().IsRegular()
}

// An input is a file or standard input.
type input struct {
	name string
	data io.Reader
	feed *feed    // nil for data that is all there
	file *os.File // to be closed; nil for standard input
}

// openInput opens a file or standard input. Its data ends early when ctx does.
func openInput(ctx context.Context, name string, stdin io.Reader, meter *progress) (input, error) {
	if isAddress(name) {
		return openAddress(ctx, name)
	}
	in := input{name: "stdin", data: stdin}
	if name != stdinArgument {
		file, err := openFile(ctx, name)
		if err != nil {
			return input{name: name}, err
		}
		in = input{name: name, data: file, file: file}
	}
	size, whole := fileSize(in.data)
	if whole {
		in.data = unpack.Stoppable(ctx, in.data)
	} else {
		in.feed = newFeed(ctx, in.data)
		in.data = in.feed
	}
	in.data = meter.watch(in.data, in.name, size)
	return in, nil
}

// openFile gives up when ctx ends: a FIFO does not open until it has a writer.
func openFile(ctx context.Context, name string) (*os.File, error) {
	var (
		file *os.File
		err  error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		file, err = os.Open(name)
	}()
	select {
	case <-done:
		return file, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func fileSize(source io.Reader) (size int64, ok bool) {
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size(), true
		}
	}
	return 0, false
}

// withoutPath leaves the naming of the file to the caller, which does it for every error alike.
func withoutPath(err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one is about another file
		return pathErr.Err
	}
	return err
}
