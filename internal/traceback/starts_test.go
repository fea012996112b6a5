package traceback

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/scan"
)

func TestEveryStartHasAnAnchor(t *testing.T) {
	shapes := map[string]string{"SIG": "QUIT:", "Signal": "35", "F": "0102 15:", "oroutine": "1"} // how a row without an anchor goes on
	for i, row := range starts {
		assert.Equal(t, anchorOffsets[i], scan.Index(row.text+shapes[strings.TrimSpace(row.text)]), "%q needs an anchor in package scan", row.text)
	}
}

func TestOnlyGosOwnWordsOutsideASentenceAreSure(t *testing.T) {
	const nilMap, klog = "panic: assignment to entry in nil map", "F0102 15:04:05.000123   1 main.go:9] no"
	for line, want := range map[string]bool{
		nilMap:                                                true,
		"web-1  | " + nilMap + " | |":                         true,
		"Jan  2 15:04:05 vault app: " + nilMap:                true,
		"Jan  2 15:04:05 vault app[12]: " + nilMap:            true,
		"2025-01-02T15:04:05.1Z stderr F " + nilMap:           true,
		"[pod/shop-1/app] " + nilMap + " [recovered]":         true,
		"2025-01-02T15:04:05Z [DEBUG] plugin.shop: " + nilMap: true,
		"E/Go      ( 4312): " + nilMap:                        true,
		klog:                                                  true,
		"fatal error: concurrent map writes":                  true,
		"Jan 2 03:04:05 PM  " + nilMap:                        true,
		"shop-6f7c-k2x7n app " + nilMap:                       true,
		"shop-6f7c-k2x7n app " + klog:                         true,
		`Step #2 - "test": ` + klog:                           true,

		"it printed " + klog:                                    false,
		"at 15:04:05 it said only " + klog:                      false,
		"15:04:05 reason=" + klog:                               false,
		"web-1  | 2025/01/02 15:04:05 " + nilMap:                false,
		"[info]2025/01/02 15:04:05 " + nilMap:                   false,
		"15:04:05.000123 " + nilMap:                             false,
		"2025/01/02 " + nilMap:                                  false,
		"3:04PM ERR " + nilMap:                                  false,
		"panic: boom":                                           false,
		"    " + nilMap:                                         false,
		"// " + nilMap:                                          false,
		`it said "` + nilMap + `"`:                              false,
		"it stopped with " + nilMap:                             false,
		nilMap + " is a common mistake":                         false,
		"RuntimeError: " + nilMap:                               false,
		"2025/01/02 15:04:05 " + nilMap:                         false,
		"2025-01-02T15:04:05Z ERROR " + nilMap:                  false,
		"E0102 15:04:05.000123   1 main.go:9] " + nilMap:        false,
		"Jan  2 15:04:05 vault app[12]: job failed: " + nilMap:  false,
		"F0102 15:04:05.000123   1 main.cc:9] Check failed":     false,
		"a.c:1:10: fatal error: a.h: No such file or directory": false,
	} {
		s, _ := FindStart(line)
		assert.Equal(t, want, s.claim == certain, line)
	}
}

func TestNamesDoNotSpeakOfAPanic(t *testing.T) {
	for _, line := range []string{"panic-demo-1 | up", "go-panic[12]: up", "panic(0x1, 0x2)", "runtime.gopanic", "/src/runtime/panic.go:12", "panics=0", "non-fatal"} {
		_, ok := FindStart(line)
		assert.False(t, ok, line)
	}
}

func TestLogMessage(t *testing.T) {
	for line, want := range map[string]string{
		"n0126 10:28:58.901009 96315 hooks.go:202] hook failed":    "hook failed",
		"2025/01/02 15:04:05 main.go:12: worker panicked":          "worker panicked",
		"2025-01-02T15:04:05Z\tfatal\tboot\tboot.go:88\tno config": "no config",
		"[ERROR] panic at main.go:12 in worker":                    "panic at main.go:12 in worker",
		"worker panicked":                                          "worker panicked",
	} {
		assert.Equal(t, want, logline.ReadHeader(line).Text)
	}
}
