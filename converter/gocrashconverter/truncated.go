package gocrashconverter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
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

// databaseStart is how each of file_storage's files begins: bbolt's page 0, marked as a meta page, and its magic number.
var databaseStart, _ = binary.Append(nil, binary.NativeEndian, struct {
	Page            uint64
	Flags, Count    uint16
	Overflow, Magic uint32
}{Flags: 0x04, Magic: 0xED0CDAED})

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
		path := filepath.Join(directory, file.Name())
		if !file.Type().IsRegular() || !isStorageFile(path) || !isTruncated(path) {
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

// isStorageFile reports whether a file has the name and the first bytes of one that file_storage wrote.
// A power cut may have left zeros in their place.
func isStorageFile(path string) bool {
	kind, _, found := strings.Cut(filepath.Base(path), "_")
	if !found || !slices.Contains(componentKinds, kind) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(databaseStart))))
	return err == nil && (bytes.HasPrefix(databaseStart, start) || bytes.Equal(start, make([]byte, len(start))))
}

// isTruncated reports whether a database is shorter than its own header says. Opened for reading
// only, bbolt looks at nothing but the two pages of that header.
func isTruncated(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 { // bbolt takes an empty file for a new one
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
