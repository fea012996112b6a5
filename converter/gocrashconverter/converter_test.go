package gocrashconverter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
	"go.opentelemetry.io/collector/confmap"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

// database writes a file as file_storage does, and returns it open, with the size that it needs.
func database(t *testing.T, path string) (db *bbolt.DB, size int64) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true, NoFreelistSync: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, db.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucket([]byte("default"))
		require.NoError(t, err)
		return bucket.Put([]byte("key"), make([]byte, 200_000))
	}))
	require.NoError(t, db.View(func(tx *bbolt.Tx) error {
		size = tx.Size()
		return nil
	}))
	return db, size
}

func TestOnlyTruncatedStorageFilesAreSetAside(t *testing.T) {
	directory := t.TempDir()
	_, size := database(t, filepath.Join(directory, "processor_in_use"))
	whole, err := os.ReadFile(filepath.Join(directory, "processor_in_use"))
	require.NoError(t, err)
	for name, length := range map[string]int64{
		"processor_whole": size, "processor_empty": 0, "notes_of_the_admin": 100,
		"processor_one_byte_short": size - 1, "receiver_header_only": 8192, "exporter_half_a_header": 100, "connector_a_few_bytes": 10,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(directory, name), whole[:length], 0o600))
	}

	for name, content := range map[string]string{
		"receiver_notes.txt": "ask before you delete these\n", "processor_long.txt": strings.Repeat("text ", 10_000),
		"connector_zeros": strings.Repeat("\x00", 32<<10),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600))
	}

	core, logs := observer.New(zap.WarnLevel)
	conf := confmap.NewFromStringMap(map[string]any{
		"extensions::file_storage/state::directory": directory,
		"service::extensions":                       []any{"health_check", "file_storage/state"},
	})
	for range 2 { // a file that is set aside stays there
		require.NoError(t, NewFactory().Create(confmap.ConverterSettings{Logger: zap.New(core)}).Convert(t.Context(), conf))
	}

	var setAside []string
	for _, entry := range logs.All() {
		file, _ := entry.ContextMap()["file"].(string)
		aside, _ := entry.ContextMap()["set_aside_as"].(string)
		assert.NoFileExists(t, file)
		assert.FileExists(t, aside)
		setAside = append(setAside, filepath.Base(file))
	}
	assert.ElementsMatch(t, []string{
		"processor_one_byte_short", "receiver_header_only", "exporter_half_a_header", "connector_a_few_bytes", "connector_zeros",
	}, setAside)
}
