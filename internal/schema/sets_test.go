package schema_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/parser"
)

func TestFatalTypesAreTheParsers(t *testing.T) {
	for _, name := range schema.Types {
		assert.Equal(t, parser.Kind(name).Fatal(), slices.Contains(schema.FatalTypes, name), name)
	}
}
