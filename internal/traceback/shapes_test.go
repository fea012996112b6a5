package traceback

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIsStackLine(t *testing.T) {
	for line, want := range map[string]bool{
		"goroutine 1 [running]:":              true,
		"main.(*T).M(0x1, {0x2, 0x3})":        true,
		"example.com/shop.refund":             true,
		"\t/src/main.go:9 +0x1d":              true,
		"created by main.main in goroutine 1": true,
		"\tat main.f(/src/f.go:3)":            true,
		"...12 frames elided...":              true,

		"":                              false,
		"main.go:9: cannot listen":      false,
		"cannot read config.yaml":       false,
		"db.Open failed":                false,
		"dial tcp db.example.com:5432":  false,
		"goroutine 1 was the one to go": false,
	} {
		assert.Equal(t, want, IsStackLine(line), line)
	}
}

func TestShapeOf(t *testing.T) {
	for line, want := range map[string]Shape{
		"web-1 | goroutine 1 [running]:":           HeaderShape,
		"Write at 0x00c0 by goroutine 7:":          HeaderShape,
		"goroutine profile: total 4":               HeaderShape,
		`{"log":"main.f(0x1)\n"}`:                  CallShape,
		"2 @ 0x47 0x48":                            CallShape,
		"app[7]: \t/src/f.go:3 +0x1":               PositionShape,
		"#\t0x4d9c34\tmain.f+0x187\t/src/f.go:212": PositionShape,
		`main.f()\n\t/src/f.go:3 +0x1`:             OtherShape,
		"main.go:9: served (12 ms)":                OtherShape,
	} {
		assert.Equal(t, want, ShapeOf(line), line)
	}
}
