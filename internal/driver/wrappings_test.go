package driver

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// A platform turns one line of a source into records.
type platform struct {
	name string
	wrap func(source int, line string) []string
	// namesSource says that the lines of two sources can be told apart.
	namesSource bool
	// needsHeader says that the wrapper could be a logger's own words, until a goroutine header shows its ends.
	needsHeader bool
}

type generator struct {
	*rand.Rand
	now   time.Time
	whole bool // no line is split
}

func newGenerator(seed uint64) *generator {
	// Just before a new year, so that every part of a date changes.
	return &generator{Rand: rand.New(rand.NewPCG(seed, 1)), now: time.Date(2025, 12, 31, 23, 59, 59, 0, time.UTC)}
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) clock(layout string) string {
	g.now = g.now.Add(time.Duration(g.IntN(40_000)) * time.Microsecond).Truncate(pick(g, time.Nanosecond, time.Millisecond))
	return g.now.Format(layout)
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func (g *generator) platform() platform {
	names := pick(g, []string{"web-1", "web-2"}, []string{"api", "worker"}, []string{"shop-6f7c9d5b84-k2x7n", "shop-6f7c9d5b84-w9qfd"})
	prefixed := func(name string, prefix func(source int) string) platform {
		wrap := func(source int, line string) []string { return []string{prefix(source) + line} }
		return platform{name: name, wrap: wrap, namesSource: true, needsHeader: name == "plugin" || name == "syslog"}
	}
	streams := []string{"stderr", "stdout"}
	key := pick(g, "text", "line", "message", "payload")
	sequence := 95
	return pick(g,
		platform{name: "none", wrap: func(_ int, line string) []string { return []string{line} }},
		prefixed("journald", func(s int) string { return fmt.Sprintf("%s node-7 app[%d]: ", g.clock(time.Stamp), 998+s*7) }),
		prefixed("syslog", func(s int) string { return fmt.Sprintf("<14>1 %s host %s - - - ", g.clock(time.RFC3339Nano), names[s]) }),
		prefixed("compose", func(s int) string { return fmt.Sprintf("\x1b[3%dm%-8s | \x1b[0m", s+2, names[s]) }),
		prefixed("kubectl", func(s int) string { return fmt.Sprintf("[pod/%s/app] %s ", names[s], g.clock(time.RFC3339Nano)) }),
		prefixed("router", func(s int) string { return fmt.Sprintf("%s app[web.%d]: ", g.clock(time.RFC3339Nano), s+1) }),
		prefixed("plugin", func(s int) string {
			return fmt.Sprintf("%s [%s] plugin.%s: ", g.clock(time.RFC3339Nano), pick(g, "DEBUG", "WARN"), names[s])
		}),
		platform{"cri", func(s int, line string) []string {
			var records []string
			for _, piece := range g.split(line) {
				records = append(records, g.clock(time.RFC3339Nano)+" "+streams[s]+" P "+piece)
			}
			records[len(records)-1] = strings.Replace(records[len(records)-1], " P ", " F ", 1)
			return records
		}, true, false},
		platform{"docker", func(s int, line string) []string {
			var records []string
			for _, piece := range g.split(line + "\n") {
				records = append(records, fmt.Sprintf(`{"log":%s,"stream":"%s","time":"%s"}`, quote(piece), streams[s], g.clock(time.RFC3339Nano)))
			}
			return records
		}, true, false},
		platform{"json", func(s int, line string) []string {
			sequence++
			return []string{fmt.Sprintf(`{"n": %d, "origin": {"unit": "%s"}, "%s": %s, "at": "%s"}`, sequence, names[s], key, quote(line), g.clock(time.RFC3339Nano))}
		}, true, false},
		platform{"logfmt", func(s int, line string) []string {
			return []string{fmt.Sprintf("at=%s unit=%s %s=%s", g.clock(time.RFC3339Nano), names[s], key, strconv.Quote(line))}
		}, true, false},
		g.inventedPlatform(names), g.inventedPlatform(names), g.inventedPlatform(names),
	)
}

// split cuts some frame lines in two, as a container runtime cuts long lines. A piece that ends
// in a space is left out, because trimming would damage it.
func (g *generator) split(line string) []string {
	if at := 2 + g.IntN(12); g.IntN(6) == 0 && !g.whole && strings.Contains(line, " +0x") && at < len(line)-8 && line[at-1] > ' ' && line[at] < 0x80 {
		return []string{line[:at], line[at:]}
	}
	return []string{line}
}

// inventedPlatform makes up a prefix, and perhaps a suffix, from the parts that real ones have.
func (g *generator) inventedPlatform(names []string) platform {
	part := func() func() string {
		count, layout := g.IntN(300), pick(g, time.RFC3339Nano, time.ANSIC, time.TimeOnly, "02.01.2006 15:04:05.000", time.Kitchen)
		next := func() int { count += 1 + g.IntN(9); return count }
		return pick(g,
			func() string { return g.clock(layout) },
			func() string { return strconv.Itoa(next()) },
			func() string { return fmt.Sprintf("%x", next()) },
			func() string { return fmt.Sprintf("%#x", next()) },
			func() string { return fmt.Sprintf("%5d", next()) },
			func() string { return fmt.Sprintf("seq=%d", next()) },
			func() string { return fmt.Sprintf("#%d", next()) },
			func() string { return fmt.Sprintf("evt-%x", next()) },
			func() string { return fmt.Sprintf("+%.3fs", float64(next())/37) },
			func() string { return fmt.Sprintf("%08x-%04x", g.Uint32(), g.IntN(1<<16)) },
			func() string { return "eu-west" },
		)
	}
	bracket := func(inner func() string) func() string {
		format := pick(g, "%s", "%s", "[%s]", "(%s)", "<%s>")
		return func() string { return fmt.Sprintf(format, inner()) }
	}
	first, second, last := bracket(part()), bracket(part()), bracket(part())
	between, end := pick(g, " ", " | ", "\t", " :: ", ";"), pick(g, " ", ": ", " | ", " > ", "\t", " -- ", "|")
	suffix := pick(g, "", "", "", " | %s", " %s ~", "\t%s")
	wrap := func(s int, line string) []string {
		record := first() + between + names[s] + between + second() + end + line
		if suffix != "" {
			record += fmt.Sprintf(suffix, last())
		}
		return []string{record}
	}
	return platform{name: "invented", wrap: wrap, namesSource: true, needsHeader: true}
}

// chatter returns an ordinary line. All have the word "chatter", by which a test knows them.
func (g *generator) chatter() string {
	return pick(g,
		"I0102 15:04:05.000123       1 sync.go:41] chatter about 3 pods",
		`{"level":"info","ts":1767225599.5,"msg":"chatter","goroutines":41}`,
		`{"level":"info","ts":1767225599.5,"caller":"shop/sync.go:41","msg":"chatter"}`,
		`time="2025-12-31T23:59:59Z" level=info msg="chatter (0x1)"`,
		`{"`+pick(g, logline.LevelKeys...)+`":"INFO","message":"chatter"}`,
		`caller=sync.go:41 `+pick(g, logline.LevelKeys...)+`=info message=chatter`,
		"2025/12/31 23:59:59 chatter \xff\xfe from main.go:12",
	)
}

// damage does to a dump's lines what logs suffer, none of which may change the answer.
func (g *generator) damage(clean []string) []string {
	tab, blanks, ending := pick(g, "\t", "\t", "        ", ""), pick(g, 1, 1, 0, 2), pick(g, "", "", "\r")
	interrupted := g.IntN(3) == 0
	var damaged []string
	inStack := false
	for i, line := range clean {
		// Before a running goroutine's header or a second thread's panic, a foreign line looks just like the end of one dump.
		inStack = inStack || i > 0 && strings.Contains(clean[i-1], " +0x")
		if interrupted && inStack && line != "" && !strings.Contains(line, "[running") && !strings.HasPrefix(line, "panic: ") && g.IntN(8) == 0 {
			damaged = append(damaged, g.chatter())
		}
		switch {
		case line == "":
			damaged = append(damaged, slices.Repeat([]string{ending}, blanks)...)
		case tab == "":
			damaged = append(damaged, strings.TrimLeft(line, "\t")+ending)
		default:
			damaged = append(damaged, strings.ReplaceAll(line, "\t", tab)+ending)
		}
	}
	return damaged
}
