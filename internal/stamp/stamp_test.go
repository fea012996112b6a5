package stamp

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFind(t *testing.T) {
	for line, want := range map[string]string{
		"2026-03-14T09:00:02.5+01:00 stderr F panic: x":    "2026-03-14T09:00:02+01:00",
		`{"log":"panic: x","time":"2026-03-14T09:00:02Z"}`: "2026-03-14T09:00:02Z",
		"2026/03/14 09:00:02 http: panic serving":          "2026/03/14 09:00:02",
		"Mar  4 09:00:02 node-1 shop[7]: panic: x":         "Mar  4 09:00:02",
		"F0314 09:00:02.000001 7 main.go:9] x":             "0314 09:00:02",
		"panic: due at 2001-01-01T00:00:00Z":               "",
	} {
		assert.Equal(t, want, Find(line, "due at 2001-01-01T00:00:00Z").String(), line)
	}
}

func TestBefore(t *testing.T) {
	before := func(a, b string) bool { return Find(a, "").Before(Find(b, "")) }
	assert.True(t, before("2026-03-14T09:00:02.1Z", "2026-03-14T09:00:02.2Z"))
	assert.True(t, before("2026-03-14T09:30:00+01:00", "2026-03-14T09:00:00Z"))
	assert.False(t, before("Mar 14 10:00:00", "2026-03-14T09:00:00Z"), "the year is not known")
	assert.False(t, before("", "2026-03-14T09:00:00Z"))
}
