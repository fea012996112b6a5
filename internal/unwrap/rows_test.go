package unwrap_test

import (
	"testing"

	"github.com/otel-gocrash/gocrash/internal/testing/formtest"
	"github.com/otel-gocrash/gocrash/internal/unwrap"
)

func TestEveryRowHasAFixture(t *testing.T) { formtest.RequireEveryRow(t, unwrap.Tables, func() {}) }
