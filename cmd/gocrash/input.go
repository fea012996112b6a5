package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
)

const stdinArgument = "-"

const gzipMagic = "\x1f\x8b"

// unreadFormats get advice on how to read them. The scanner complains of any other binary data.
var unreadFormats = []struct{ magic, name, tool string }{
	{"PK\x03\x04", "a zip archive", "unzip -p"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", "zstd -dc"},
	{"\xfd7zXZ\x00", "compressed with xz", "xz -dc"},
	{"BZh", "compressed with bzip2", "bzip2 -dc"},
	{"\x04\x22\x4d\x18", "compressed with lz4", "lz4 -dc"},
	{"LPKSHHRH", "a binary journal", "journalctl --file"},
	{"\xff\xfe\x00\x00", "in UTF-32", "iconv -f utf-32 -t utf-8"},
	{"\x00\x00\xfe\xff", "in UTF-32", "iconv -f utf-32 -t utf-8"},
}

func displayName(name string) string {
	if name == stdinArgument {
		return "stdin"
	}
	return name
}

// A log is one input, as UTF-8.
type log struct {
	text  io.Reader
	feed  *feed // nil for a file that is all there
	close func()
}

// openLog opens a file or standard input. Its text ends early when ctx does.
func openLog(ctx context.Context, name string, stdin io.Reader, meter *progress) (*log, error) {
	source, closeSource := stdin, func() error { return nil }
	if name != stdinArgument {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		source, closeSource = file, file.Close
	}

	ctx, cancel := context.WithCancel(ctx)
	l := &log{close: func() { cancel(); _ = closeSource() }}
	size, whole := fileSize(source)
	if whole {
		source = stoppable(ctx, source)
	} else {
		l.feed = newFeed(ctx, source)
		source = l.feed
	}
	var err error
	if l.text, err = decode(meter.watch(source, displayName(name), size)); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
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
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the gzip data is cut off")
	}
	return err
}

// decode tells the encoding by the first bytes, since a pipe has no name.
func decode(r io.Reader) (io.Reader, error) {
	buffered, head, err := sniff(r)
	if err == nil && bytes.HasPrefix(head, []byte(gzipMagic)) {
		if r, err = gzip.NewReader(buffered); err == nil {
			buffered, head, err = sniff(r)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, f := range unreadFormats {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return nil, fmt.Errorf("it is %s: pipe it in from %s", f.name, f.tool)
		}
	}
	if order, ok := utf16Order(head); ok {
		return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(buffered), nil
	}
	return buffered, nil
}

// sniff returns r's first bytes, and a reader that still has them.
func sniff(r io.Reader) (io.Reader, []byte, error) {
	const headSize = 16
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(headSize)
	if errors.Is(err, io.EOF) {
		return bytes.NewReader(head), head, nil // a terminal would wait for a second end
	}
	return buffered, head, err
}

// utf16Order knows UTF-16 by its byte-order mark, or by the zeros between ASCII characters.
func utf16Order(head []byte) (order unicode.Endianness, ok bool) {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch most := len(head) / 4; {
	case bytes.HasPrefix(head, []byte{0xff, 0xfe}), zeros[1] > most && zeros[0] == 0:
		return unicode.LittleEndian, true
	case bytes.HasPrefix(head, []byte{0xfe, 0xff}), zeros[0] > most && zeros[1] == 0:
		return unicode.BigEndian, true
	default:
		return order, false
	}
}
