package crashtest_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADumpFromGoTestNamesItsPackageAndTest(t *testing.T) {
	for want, flags := range map[string]string{
		"TestTill/refunds/twice": "-run=TestTill",
		"TestShelf/restocks":     "-run=TestShelf -race",
		"TestHang/reply":         "-run=TestHang -timeout=500ms",
	} {
		for _, format := range []string{"-v=false", "-v", "-json"} {
			t.Run(want+format, func(t *testing.T) {
				t.Parallel()
				cmd := exec.CommandContext(t.Context(), "go", strings.Fields("test -vet=off ./suite "+flags+" "+format)...)
				cmd.Dir = "../../../testdata/crasher"
				out, err := cmd.CombinedOutput()
				require.Error(t, err)
				dumps := assemble(string(out))
				require.Len(t, dumps, 1, string(out))
				assert.Equal(t, "example.com/crasher/suite", dumps[0].Package, string(out))
				assert.Equal(t, want, dumps[0].Test, string(out))
			})
		}
	}
}
