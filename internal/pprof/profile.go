// Package pprof reads goroutines from what net/http/pprof serves: the binary profile, and the full dump.
package pprof

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"go/token"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/otel-gocrash/gocrash/internal/crash/symbol"
	"github.com/otel-gocrash/gocrash/internal/english"
	"github.com/otel-gocrash/gocrash/parser"
)

const (
	maxProfileSize = 16 << 20 // packed or not
	// These are the parser's limits.
	maxGroups = 10_000
	maxFrames = 256
	maxLabels = 16

	goroutineProfile = "goroutine"
	leakProfile      = "goroutineleak"

	parks = "runtime.gopark"
)

// IsProfile reports whether an unpacked file starts as a binary profile of any kind does.
// Each begins with a type of value, which is named by the profile's first two strings.
func IsProfile(head []byte) bool {
	return bytes.Contains(head[:min(len(head), 16)], []byte("\x04\x08\x01\x10\x02"))
}

// Read reads a binary profile of goroutines or of leaked ones, packed or not. The dump's groups have
// states, and frames as a full dump prints them, but no ids, waits or creators.
func Read(r io.Reader) (*parser.Dump, error) {
	data, err := readAtMost(r, maxProfileSize)
	if err != nil {
		return nil, err
	}
	packed, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil { // package profile would unpack any amount
		data, err = readAtMost(packed, maxProfileSize)
		if err != nil {
			return nil, err
		}
	}
	p, err := profile.ParseUncompressed(data)
	if err != nil || p.CheckValid() != nil || len(p.SampleType) == 0 {
		return nil, errors.New("it is not a profile, or it is cut off")
	}
	name := p.SampleType[0].Type
	if name != goroutineProfile && name != leakProfile {
		return nil, fmt.Errorf("it is a profile of %q, not of goroutines", english.Clip(name))
	}
	return fold(p, name)
}

func readAtMost(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	return data, err
}

// fold makes one group of the samples that differ only in their labels.
func fold(p *profile.Profile, name string) (*parser.Dump, error) {
	// A profile that a tool has made from text lacks the runtime's own frames.
	showsStates := slices.ContainsFunc(p.Function, func(f *profile.Function) bool { return f.Name == parks })
	d := &parser.Dump{Kind: parser.StackDump, States: map[string]int{}}
	known := map[string]int{}
	var key []byte
	for _, sample := range p.Sample {
		count := sample.Value[0]
		if count <= 0 || count > math.MaxInt32 {
			return nil, fmt.Errorf("it counts %d goroutines on one stack", count)
		}
		d.Count += int(count)
		key = key[:0]
		for _, location := range sample.Location {
			key = append(strconv.AppendUint(key, location.ID, 10), ' ')
		}
		at, isKnown := known[string(key)]
		if !isKnown && len(d.Groups) == maxGroups {
			d.Truncated = true
			continue
		}
		if !isKnown {
			at, known[string(key)] = len(d.Groups), len(d.Groups)
			frames := framesOf(sample.Location)
			g := parser.Group{Leaked: name == leakProfile}
			if showsStates {
				g.State = stateOf(frames)
			}
			g.Frames = withoutHidden(frames)
			d.Groups = append(d.Groups, g)
		}
		g := &d.Groups[at]
		g.Count += int(count)
		countLabels(g, sample)
		if g.State != "" {
			d.States[g.State] += int(count)
		}
	}
	slices.SortStableFunc(d.Groups, func(a, b parser.Group) int { return cmp.Compare(b.Count, a.Count) })
	d.Message = fmt.Sprintf("%s profile: total %d", name, d.Count)
	return d, nil
}

func countLabels(g *parser.Group, sample *profile.Sample) {
	if g.Labels == nil && len(sample.Label) > 0 {
		g.Labels = map[parser.Label]int{}
	}
	for key, values := range sample.Label {
		label := parser.Label{Key: english.Clip(key), Value: english.Clip(values[0])}
		if g.Labels[label] > 0 || len(g.Labels) < maxLabels {
			g.Labels[label] += int(sample.Value[0])
		}
	}
}

func framesOf(locations []*profile.Location) []parser.Frame {
	frames := make([]parser.Frame, 0, min(len(locations), maxFrames))
	for _, location := range locations {
		for _, line := range location.Line[:min(len(location.Line), maxFrames-len(frames))] {
			frames = append(frames, parser.Frame{Function: asPrinted(line.Function.Name), File: line.Function.Filename, Line: int(line.Line)})
		}
	}
	return frames
}

func withoutHidden(frames []parser.Frame) []parser.Frame {
	if slices.ContainsFunc(frames, func(f parser.Frame) bool { return !isHidden(f) }) {
		return slices.DeleteFunc(frames, isHidden)
	}
	return frames
}

// asPrinted leaves out a generic function's type arguments, as a dump does.
func asPrinted(function string) string {
	open, end := strings.IndexByte(function, '['), strings.LastIndexByte(function, ']')
	if open < 0 || end < open {
		return function
	}
	return function[:open] + "[...]" + function[end+1:]
}

// isHidden reports whether a dump leaves a frame out.
func isHidden(f parser.Frame) bool {
	name, inRuntime := strings.CutPrefix(f.Function, "runtime.")
	return inRuntime && !token.IsExported(name) || symbol.IsWrapper(f)
}

// parkedIn gives the state of a goroutine that is parked under a function. The innermost counts.
var parkedIn = map[string]string{
	"runtime.chansend":                 "chan send",
	"runtime.chanrecv":                 "chan receive",
	"runtime.selectgo":                 "select",
	"runtime.block":                    "select (no cases)",
	"runtime.netpollblock":             "IO wait",
	"runtime.gcParkAssist":             "GC assist wait",
	"runtime.gcWaitOnMark":             "wait for GC cycle",
	"runtime.gcStart":                  "semacquire",
	"internal/poll.runtime_Semacquire": "semacquire",
	"time.Sleep":                       "sleep",
	"sync.(*Cond).Wait":                "sync.Cond.Wait",
	"sync.(*Mutex).Lock":               "sync.Mutex.Lock",
	"sync.(*RWMutex).Lock":             "sync.RWMutex.Lock",
	"sync.(*RWMutex).RLock":            "sync.RWMutex.RLock",
	"sync.(*WaitGroup).Wait":           "sync.WaitGroup.Wait",
}

var systemCalls = []string{"syscall.Syscall", "syscall.syscall", "runtime.cgocall", "runtime.notetsleepg"}

// stateOf reads a state from the runtime's own frames. They do not tell a runnable goroutine from a running one.
func stateOf(frames []parser.Frame) string {
	if len(frames) == 0 {
		return "running"
	}
	top := frames[0].Function
	switch {
	case slices.ContainsFunc(systemCalls, func(call string) bool { return strings.HasPrefix(top, call) }):
		return "syscall"
	case top == "runtime.coroswitch":
		return "coroutine"
	case top != parks:
		return "running"
	}
	for _, f := range frames {
		if state, listed := parkedIn[f.Function]; listed {
			return state
		}
	}
	return "waiting"
}
