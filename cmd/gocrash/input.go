package main

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const stdinArgument = "-"

// maxLine is where a longer line is split, so that a file without line ends cannot fill the memory.
const maxLine = 64 << 20

const (
	bufferSize = 256 << 10
	gzipMagic  = "\x1f\x8b"
)

// unreadFormats would otherwise pass for logs without a crash.
var unreadFormats = []struct{ magic, name, tool string }{
	{"PK\x03\x04", "a zip archive", "unzip -p"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", "zstd -dc"},
	{"\xfd7zXZ\x00", "compressed with xz", "xz -dc"},
	{"BZh91AY&SY", "compressed with bzip2", "bzip2 -dc"},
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

// readLog passes each line of the named log to line, as UTF-8, for as long as that returns true.
func readLog(name string, stdin io.Reader, meter *progress, line func(string) bool) error {
	source := stdin
	if name != stdinArgument {
		file, err := os.Open(name)
		if err != nil {
			return withoutPath(err)
		}
		defer file.Close()
		source = file
	}
	text, err := decode(meter.watch(source))
	if err != nil {
		return withoutPath(err)
	}

	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, bufferSize), maxLine)
	lines.Split(new(lineSplitter).split)
	for lines.Scan() {
		// Text copied from a web page or a chat has no-break spaces.
		if !line(strings.ReplaceAll(lines.Text(), "\u00a0", " ")) {
			break
		}
	}
	return withoutPath(lines.Err())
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

// A lineSplitter is bufio.ScanLines with a limit in place of an error. It takes a lone carriage
// return for a line end only in a log that has no line feed: elsewhere it redraws a progress bar.
type lineSplitter struct {
	end      byte // 0 until the first line has ended
	searched int  // a pipe delivers a long line in many pieces
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	full := atEOF || len(data) >= maxLine
	at := bytes.IndexByte(data[s.searched:], cmp.Or(s.end, '\n'))
	switch {
	case at >= 0:
		at += s.searched
		s.end, s.searched = data[at], 0
		return at + 1, bytes.TrimSuffix(data[:at], []byte("\r")), nil
	case !full || len(data) == 0:
		s.searched = len(data)
		return 0, nil, nil
	case s.end == 0 && bytes.IndexByte(data, '\r') >= 0:
		s.end, s.searched = '\r', 0
		return s.split(data, atEOF)
	default:
		s.searched = 0
		return len(data), data, nil
	}
}
