// The benchmark puts this file in the place of the processor's factory.go, to measure the least that any processor can cost.

package gocrashprocessor

import (
	"context"
	"errors"
	"strings"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor"

	"github.com/otel-gocrash/gocrash/processor/gocrashprocessor/internal/metadata"
)

func NewFactory() processor.Factory {
	create := func(_ context.Context, _ processor.Settings, _ component.Config, next consumer.Logs) (processor.Logs, error) {
		return byteReader{Logs: next}, nil
	}
	return processor.NewFactory(metadata.Type, createDefaultConfig, processor.WithLogs(create, metadata.LogsStability))
}

// A byteReader only reads each body's bytes once.
type byteReader struct {
	component.StartFunc
	component.ShutdownFunc
	consumer.Logs
}

func (r byteReader) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				if strings.IndexByte(record.Body().Str(), 0) >= 0 {
					return errors.New("a line has a zero byte")
				}
			}
		}
	}
	return r.Logs.ConsumeLogs(ctx, logs)
}
