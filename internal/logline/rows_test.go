package logline_test

import (
	"testing"

	"github.com/otel-gocrash/gocrash/internal/logline"
	"github.com/otel-gocrash/gocrash/internal/testing/formtest"
)

func TestEveryRowHasAFixture(t *testing.T) { formtest.RequireEveryRow(t, logline.Tables, func() {}) }
