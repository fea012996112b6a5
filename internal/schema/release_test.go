package schema_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

func TestLooksLikeRelease(t *testing.T) {
	for release := range strings.FieldsSeq(`v2 1.4.0 v1.4.0-rc.1 1.4.0rc1 2026.03.14 1.2.3+build.77 2.0-SNAPSHOT 20260314T0900Z
		3f2a9c1 main-3f2a9c1 v1.2.3-4-g3f2a9c1-dirty v0.0.0-20260314090000-3f2a9c1b7d4e 3f2a9c1b7d4e3f2a9c1b7d4e3f2a9c1b7d4e3f2a`) {
		assert.True(t, schema.LooksLikeRelease(release), release)
	}
	for _, text := range []string{
		"", "latest", "decade", "admin:SecretPw", "sk_live_4eC39Hq", "1.0-ann", "ann@example.com", "1.4 ann", "1.4\n",
		"4111111111111111", "3f2a9c1b7d4e3f2a9c1b7d4e3f2a9c1b",
	} {
		assert.False(t, schema.LooksLikeRelease(text), text)
	}
}
