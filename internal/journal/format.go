package journal

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// The stored format, version 2. Every value is the version as one byte, a payload, and the
// CRC-32 (IEEE, big-endian) of both. The keys and their payloads:
//
//	slots     JSON: how many slots have ever been used
//	N/head    JSON: the Head of the entry in slot N
//	N/mark    JSON: its Mark, once something has been delivered
//	N/end     JSON: why its dump was closed; for a record, that it is held no longer
//	N/channel JSON: the channel on which its dump went on, if that is not its first record's
//	N/K       its Kth chunk, from 0: texts, each a uvarint length and that many bytes
//	aside/... a value that could not be read, as it was
//
// A storage client of its own, beside the journals, has one key:
//
//	first     JSON: the pipeline whose journal is the client with no name
//
// Version 1 had no entries for runs, and is read as it is.
const version = 2

const (
	slotsKey         = "slots"
	firstPipelineKey = "first"
)

// A part is the end of the key of one of an entry's values.
type part string

const (
	headPart    part = "head"
	markPart    part = "mark"
	endPart     part = "end"
	channelPart part = "channel"
)

// fixedParts are all but the chunks.
var fixedParts = []part{headPart, markPart, endPart, channelPart}

func chunkPart(chunk int) part { return part(strconv.Itoa(chunk)) }

func (e *Entry) key(p part) string { return strconv.Itoa(e.slot) + "/" + string(p) }

// A Head is what is known when an entry begins. An entry is a dump, one record that is held,
// the starts that a stream remembers, or its run.
type Head struct {
	// Order is set by the journal, and rises from entry to entry.
	Order uint64 `json:"order"`
	// ID is the dump's gocrash.id, or "" for a held record.
	ID string `json:"id,omitempty"`
	// Record is OTLP protobuf: the held record, or the dump's first record without its text.
	Record []byte `json:"record"`
	// Field and InBody say where in the record the text stands. The body itself has no Field.
	Field  string `json:"field,omitempty"`
	InBody bool   `json:"in_body,omitempty"`
	// Metadata is the tenant's client metadata.
	Metadata map[string][]string `json:"metadata,omitempty"`
	// Passed says that the lines themselves have gone on already, as with keep_original.
	Passed bool `json:"passed,omitempty"`
	// Recalled are lines that have passed, and from which the dump has its words or its start.
	Recalled []Line `json:"recalled,omitempty"`
	// Remembered are starts that have passed, and still wait for their stack. Record then only names their stream.
	Remembered []Line `json:"remembered,omitempty"`
	// Run is what is known of a stream's process. Record then only names the stream.
	Run *Run `json:"run,omitempty"`
}

// A Run is what is known of the process that writes a stream.
type Run struct {
	Release  string   `json:"release,omitempty"`
	Died     bool     `json:"died,omitempty"` // its death has a record
	Lines    []Line   `json:"lines,omitempty"`
	Bookmark Bookmark `json:"bookmark,omitzero"`
}

// A Bookmark says how far a stream has been read.
type Bookmark struct {
	Last   []Line `json:"last,omitempty"`   // the start of the last line on each channel
	Offset int64  `json:"offset,omitempty"` // of the very last, in its file
	// Sums tell that file from the next of its name. They are checksums of its first lines and the very last, by their offsets.
	Sums map[int64]uint32 `json:"sums,omitempty"`
}

// A Line is a record's text, and the output of its process that it came from.
type Line struct {
	Text    string          `json:"text"`
	Channel logline.Channel `json:"channel,omitempty"`
	Time    int64           `json:"time,omitempty"`  // the record's, in nanoseconds since 1970
	Tells   bool            `json:"tells,omitempty"` // of a death that has no record yet
}

func (h *Head) size() int {
	size := len(h.Record)
	lines := slices.Concat(h.Recalled, h.Remembered)
	if h.Run != nil {
		lines = append(lines, h.Run.Lines...)
	}
	for _, line := range lines {
		size += len(line.Text)
	}
	return size
}

// A Mark says how much of a dump has been delivered.
type Mark struct {
	First      int  `json:"first"`  // the length of the first part, which leaves last
	Offset     int  `json:"offset"` // where in the text the last delivered part ends
	Parts      int  `json:"parts"`  // that part's number
	Summarised bool `json:"summarised,omitempty"`
	Reported   int  `json:"reported,omitempty"` // how much text its last summary or update covered
	Fatal      bool `json:"fatal,omitempty"`    // its summary said so
}

func (m Mark) valid() bool { return 0 <= m.First && m.First <= m.Offset && m.Parts >= 0 }

// payload is the set of types that are stored as JSON.
type payload interface {
	int | string | logline.Channel | Head | Mark
}

var errDamaged = errors.New("the value is damaged")

func seal(payload []byte) []byte {
	value := make([]byte, 0, 1+len(payload)+crc32.Size)
	value = append(append(value, version), payload...)
	return binary.BigEndian.AppendUint32(value, crc32.ChecksumIEEE(value))
}

func unseal(value []byte) ([]byte, error) {
	end := len(value) - crc32.Size
	switch {
	case end < 1 || crc32.ChecksumIEEE(value[:end]) != binary.BigEndian.Uint32(value[end:]):
		return nil, errDamaged
	case value[0] < 1 || value[0] > version:
		return nil, fmt.Errorf("the value has format version %d, and this release reads up to %d", value[0], version)
	default:
		return value[1:end], nil
	}
}

func encode[T payload](v T) []byte {
	data, _ := json.Marshal(v) // cannot fail for these types
	return seal(data)
}

func decode[T payload](value []byte) (v T, err error) {
	data, err := unseal(value)
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	return v, err
}

func appendText(chunk []byte, text string) []byte {
	return append(binary.AppendUvarint(chunk, uint64(len(text))), text...)
}

func decodeChunk(value []byte) ([]string, error) {
	data, err := unseal(value)
	if err != nil {
		return nil, err
	}
	var texts []string
	for len(data) > 0 {
		length, n := binary.Uvarint(data)
		if n <= 0 || length > uint64(len(data)-n) {
			return nil, errDamaged
		}
		end := n + int(length)
		texts, data = append(texts, string(data[n:end])), data[end:]
	}
	return texts, nil
}
