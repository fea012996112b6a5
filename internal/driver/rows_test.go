package driver_test

import (
	"testing"

	"github.com/otel-gocrash/gocrash/internal/driver"
	"github.com/otel-gocrash/gocrash/internal/testing/formtest"
)

func TestEveryRowHasAFixture(t *testing.T) { formtest.RequireEveryRow(t, driver.Tables, func() {}) }
