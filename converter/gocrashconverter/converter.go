// Package gocrashconverter prepares a collector for gocrash before any component starts. It turns
// on the feature gate that keeps a file's lines in order, and sets aside the files of file_storage
// that are truncated. It changes no configuration, and no file when a configuration is only checked.
//
// List it under "converters" in the builder's configuration.
package gocrashconverter

import (
	"context"
	"os"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/confmap"
	"go.uber.org/zap"

	"github.com/otel-gocrash/gocrash/internal/ordergate"
)

// NewFactory returns the converter's factory, and turns the gate on. A collector calls it before
// it reads its flags, so --feature-gates still has the last word.
func NewFactory() confmap.ConverterFactory {
	ordergate.TurnOn()
	return confmap.NewConverterFactory(func(set confmap.ConverterSettings) confmap.Converter {
		return converter{logger: set.Logger}
	})
}

type converter struct{ logger *zap.Logger }

// isCheck reports whether an argument is a subcommand that reads a configuration and starts nothing.
// The collector does not tell a converter why it is called.
func isCheck(argument string) bool { return argument == "validate" || argument == "print-config" }

// Convert never fails: what is wrong with the configuration is for the collector to say.
func (c converter) Convert(_ context.Context, conf *confmap.Conf) error {
	if slices.ContainsFunc(os.Args, isCheck) {
		return nil
	}
	inUse, _ := conf.Get("service::extensions").([]any)
	for _, entry := range inUse {
		id, _ := entry.(string)
		if kind, _, _ := strings.Cut(id, "/"); kind != "file_storage" {
			continue
		}
		directory, named := conf.Get("extensions::" + id + "::directory").(string)
		if !named {
			directory = defaultDirectory()
		}
		setAsideTruncated(directory, c.logger)
	}
	return nil
}
