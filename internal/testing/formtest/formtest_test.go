package formtest

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write each form's answer again; read it before you commit it")

func TestForms(t *testing.T) {
	for _, form := range Forms(t) {
		got := Answer(form.Log)
		if *update {
			require.NoError(t, os.WriteFile(form.Path, []byte(form.Log+Divider+got), 0o600))
		} else {
			assert.Equal(t, form.Answer, got, filepath.Base(form.Path))
		}
	}
}
