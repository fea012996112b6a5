// Package release finds the version of a program in what it logs, and in its pod's name.
package release

import (
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gocrash/gocrash/internal/logline"
)

// Logged returns the value of a field in the latest JSON or logfmt record that has it, or "".
// The lines come oldest first, and a dot in field steps into an object.
func Logged(field string, lines []string) string {
	if field == "" {
		return ""
	}
	name := field[strings.LastIndexByte(field, '.')+1:]
	for _, text := range slices.Backward(lines) {
		for line := range strings.Lines(text) {
			if !strings.Contains(line, name) {
				continue
			}
			if value := logline.Read(line).Fields.Get(field); value != "" {
				return strings.Clone(value)
			}
		}
	}
	return ""
}

var (
	// A deployment names its pods NAME-HASH-RANDOM. The hash is spelled without vowels, or in hex.
	deploymentPod = regexp.MustCompile(`.-([0-9a-f]{6,10}|[0-9bcdfghj-np-tv-xz]{8,10})-[0-9a-z]{5}$`)
	// A cron job's pods have the minute since 1970 in that place, and a word can be spelled in hex.
	noHash = regexp.MustCompile(`^(?:[0-3]\d+|\D+)$`)
)

// TemplateHash returns the hash of the pod template in the name of a deployment's pod, or "".
func TemplateHash(pod string) string {
	if m := deploymentPod.FindStringSubmatch(pod); m != nil && !noHash.MatchString(m[1]) {
		return m[1]
	}
	return ""
}
