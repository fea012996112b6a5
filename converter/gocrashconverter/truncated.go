package gocrashconverter

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"
	"go.uber.org/zap"
)

// componentKinds are the first words of the names that file_storage gives its files.
var componentKinds = []string{"receiver", "processor", "connector", "exporter", "extension"}

// defaultDirectory is file_storage's own default.
func defaultDirectory() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("ProgramData"), "Otelcol", "FileStorage")
	}
	return "/var/lib/otelcol/file_storage"
}

// setAsideTruncated must run before file_storage opens a file. bbolt reads past a truncated file's
// end in a goroutine of its own, where no component can recover from the SIGBUS.
func setAsideTruncated(directory string, logger *zap.Logger) {
	files, _ := os.ReadDir(directory) // file_storage creates a missing directory, or reports it
	for _, file := range files {
		kind, _, found := strings.Cut(file.Name(), "_")
		path := filepath.Join(directory, file.Name())
		if !found || !slices.Contains(componentKinds, kind) || !isTruncated(path) {
			continue
		}
		aside := filepath.Join(directory, "truncated_"+time.Now().UTC().Format("20060102T150405Z_")+file.Name())
		if err := os.Rename(path, aside); err != nil {
			logger.Error("A storage file is truncated, and cannot be set aside. Delete it, or the collector may not start.",
				zap.String("file", path), zap.Error(err))
			continue
		}
		logger.Warn("A storage file is truncated, and what it held is lost. It is set aside, and its component starts with an empty one.",
			zap.String("file", path), zap.String("set_aside_as", aside))
	}
}

// isTruncated reports whether a database is shorter than its own header says. Opened for reading
// only, bbolt looks at nothing but the two pages of that header.
func isTruncated(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 { // bbolt takes an empty file for a new one
		return false
	}
	const smallestPage = 4096
	if info.Size() < 2*smallestPage {
		return true
	}
	// The timeout skips a file that a running collector has locked.
	db, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: time.Millisecond})
	if err != nil {
		return errors.Is(err, bbolterrors.ErrInvalid)
	}
	defer db.Close()
	var size int64
	err = db.View(func(tx *bbolt.Tx) error {
		size = tx.Size()
		return nil
	})
	return err == nil && info.Size() < size
}
