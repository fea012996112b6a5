package scan_test

import (
	"testing"

	"github.com/otel-gocrash/gocrash/internal/scan"
	"github.com/otel-gocrash/gocrash/internal/testing/formtest"
)

func TestEveryRowHasAFixture(t *testing.T) {
	formtest.RequireEveryRow(t, scan.Tables(), scan.Rebuild)
}
