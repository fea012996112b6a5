package traceback_test

import (
	"testing"

	"github.com/otel-gocrash/gocrash/internal/testing/formtest"
	"github.com/otel-gocrash/gocrash/internal/traceback"
)

func TestEveryRowHasAFixture(t *testing.T) {
	formtest.RequireEveryRow(t, traceback.Tables, traceback.Rebuild)
}
