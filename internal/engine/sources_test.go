package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADeathPrintedTwiceBeforeASuffixIsOne(t *testing.T) {
	records := append([]string{`{"level":"panic","msg":"boom","stacktrace":"main.f\n\t/f.go:3"}`}, boom...)
	for i := range records {
		records[i] += fmt.Sprintf(" [seq=%d]", i)
	}
	assert.Len(t, run(t, records).dumps, 1)
}

func TestSourcesNamedByABareNumberStayApart(t *testing.T) {
	var records []string
	for _, line := range slices.Concat(boom, waiters(2)) {
		records = append(records, "<14>1 15:04:05 host app 812 - - "+line, "<14>1 15:04:05 host app 977 - - "+line)
	}
	o := run(t, records)
	require.Len(t, o.dumps, 2)
	for _, d := range o.dumps {
		assert.Equal(t, 3, d.summary.Dump.Count)
		assert.NotEqual(t, strings.Contains(d.text(), " 812 "), strings.Contains(d.text(), " 977 "))
	}
}
