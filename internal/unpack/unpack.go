// Package unpack turns a file into the logs that it holds, as UTF-8. Only the command links it.
package unpack

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/mholt/archives"
	"golang.org/x/text/encoding/unicode"

	"github.com/otel-gocrash/gocrash/internal/pprof"
)

// maxDepth is how often data may have been packed. An archive can hold itself.
const maxDepth = 8

// An Unpacker reads one file.
type Unpacker struct {
	// Log is given each log. A member's name is its archive's, a slash, and its path in there.
	Log func(name string, text io.Reader)
	// Trouble is told of what cannot be read.
	Trouble func(name string, err error)
	// Order sorts the names of an archive's members, if it is set.
	Order func(names []string) []string

	unpacked int64
}

// Read unpacks data. Its first bytes tell its format, since a pipe has no name.
func (u *Unpacker) Read(ctx context.Context, name string, data io.Reader) {
	u.read(ctx, name, data, 0)
}

func (u *Unpacker) read(ctx context.Context, name string, data io.Reader, depth int) {
	format, data, err := identify(ctx, data)
	if both, ok := format.(archives.CompressedArchive); ok {
		format = both.Compression
	}
	switch {
	case err != nil:
	case format == nil:
		u.Log(name, data)
	case depth == maxDepth:
		err = fmt.Errorf("it is packed more than %d times over", maxDepth)
	default:
		err = u.open(ctx, name, format, data, depth+1)
	}
	if err != nil {
		u.Trouble(name, err)
	}
}

func (u *Unpacker) open(ctx context.Context, name string, format archives.Format, data io.Reader, depth int) error {
	if archive, ok := format.(archives.Extraction); ok {
		return u.readArchive(ctx, name, archive, data, depth)
	}
	plain, err := format.(archives.Decompressor).OpenReader(data)
	if err != nil {
		return damaged(format, err)
	}
	defer plain.Close()
	data = ReaderFunc(func(p []byte) (int, error) {
		n, err := plain.Read(p)
		return n, damaged(format, err)
	})
	if isMember := u.unpacked > 0; isMember {
		data = u.limited(ctx, data)
	}
	u.read(ctx, name, data, depth)
	return nil
}

// identify returns the format in which data is packed, or else nil and its text.
func identify(ctx context.Context, data io.Reader) (archives.Format, io.Reader, error) {
	const leastHead = 16 // a live log may be slow to send more
	buffered := bufio.NewReader(data)
	head, err := buffered.Peek(leastHead)
	switch {
	case errors.Is(err, io.EOF):
		data = bytes.NewReader(head) // a terminal would wait for a second end
	case err != nil:
		return nil, nil, err
	default:
		data = buffered
		head, _ = buffered.Peek(buffered.Buffered())
	}

	kind := http.DetectContentType(head)
	switch {
	case pprof.IsProfile(head):
		profile, err := pprof.Read(data)
		if err != nil {
			return nil, nil, err
		}
		return nil, strings.NewReader(pprof.Text(profile)), nil
	case strings.Contains(kind, "utf-16"):
		return nil, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(data), nil
	case strings.HasPrefix(kind, "text/"):
		return nil, data, nil
	}
	format, data, err := archives.Identify(ctx, "", data)
	if errors.Is(err, archives.NoMatch) {
		err = nil // the scanner reads what it can, and says what is not text
	}
	return format, data, err
}

// A damageError says which layer of a file is broken.
type damageError struct {
	format string
	err    error
}

func (e damageError) Unwrap() error { return e.err }

func (e damageError) Error() string {
	if errors.Is(e.err, io.ErrUnexpectedEOF) {
		return "the " + e.format + " data is cut off"
	}
	return fmt.Sprintf("the %s data cannot be read: %v", e.format, e.err)
}

func damaged(format archives.Format, err error) error {
	_, named := errors.AsType[damageError](err)
	if err == nil || err == io.EOF || named { //nolint:errorlint // only io.EOF itself is a reader's end
		return err
	}
	return damageError{strings.TrimPrefix(path.Base(format.MediaType()), "x-"), err}
}

// A ReaderFunc is a function that serves as a reader.
type ReaderFunc func([]byte) (int, error)

func (f ReaderFunc) Read(p []byte) (int, error) { return f(p) }
