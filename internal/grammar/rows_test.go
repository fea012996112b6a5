package grammar_test

import (
	"testing"

	"github.com/otel-gocrash/gocrash/internal/grammar"
	"github.com/otel-gocrash/gocrash/internal/testing/formtest"
)

func TestEveryRowHasAFixture(t *testing.T) {
	formtest.RequireEveryRow(t, grammar.Tables, grammar.Rebuild)
}
