package scan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/internal/scan"
	"github.com/otel-gocrash/gocrash/internal/testing/formtest"
)

func TestEveryRowHasAFixture(t *testing.T) {
	formtest.RequireEveryRow(t, scan.Tables(), scan.Rebuild)
}

func TestCommonWordsDoNotStopTheSearch(t *testing.T) {
	more, _ := runs.NewTable(runs.Options{Exits: true, ReleaseField: "service.version"}, 0).Words()
	set := scan.AnchorsAnd(more)
	for word := range strings.FieldsSeq("time timestamp level message status success fetch install request response service server error " +
		"consumer producer container namespace method duration caller trace_id INFO WARN ERROR DEBUG GET POST") {
		assert.False(t, set.HasCandidate(strings.Repeat(`"`+word+`":"`+word+`" `+word+"= ", 4)), word)
	}
}
