package engine_test

import (
	"testing"

	"github.com/otel-gocrash/gocrash/internal/engine"
	"github.com/otel-gocrash/gocrash/internal/testing/formtest"
)

func TestEveryRowHasAFixture(t *testing.T) { formtest.RequireEveryRow(t, engine.Tables, func() {}) }
