package gocrashprocessor

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/otel-gocrash/gocrash/internal/crash"
	"github.com/otel-gocrash/gocrash/internal/ordergate"
	"github.com/otel-gocrash/gocrash/internal/runs"
	"github.com/otel-gocrash/gocrash/parser"
	"github.com/otel-gocrash/gocrash/processor/gocrashprocessor/internal/metadata"
)

// The limits that the processor keeps, beside the driver's.
const (
	limitOpenStreams runs.Limit = "open_streams"
	limitPaused      runs.Limit = "paused_dumps"
	limitMemory      runs.Limit = "memory"
	limitOutbox      runs.Limit = "outbox"
	limitJournal     runs.Limit = "journal"
)

// telemetry counts what happens, and logs each kind of trouble once a minute.
type telemetry struct {
	builder   *metadata.TelemetryBuilder
	logger    *zap.Logger
	warnOrder sync.Once
}

func newTelemetry(set component.TelemetrySettings, openStreams, heldBytes func() int64) (*telemetry, error) {
	builder, err := metadata.NewTelemetryBuilder(set)
	if err != nil {
		return nil, err
	}
	observe := func(read func() int64) metric.Int64Callback {
		return func(_ context.Context, o metric.Int64Observer) error {
			o.Observe(read())
			return nil
		}
	}
	t := &telemetry{builder: builder, logger: set.Logger.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return zapcore.NewSamplerWithOptions(core, time.Minute, 1, 0)
	}))}
	// An alert on increase() needs to have seen a 0.
	for _, permanent := range []bool{false, true} {
		builder.ProcessorGocrashFailedEmissions.Add(context.Background(), 0, metric.WithAttributes(attribute.Bool("permanent", permanent)))
	}
	builder.ProcessorGocrashOutOfOrder.Add(context.Background(), 0)
	builder.ProcessorGocrashStorageErrors.Add(context.Background(), 0)
	builder.ProcessorGocrashInternalErrors.Add(context.Background(), 0)
	return t, errors.Join(
		builder.RegisterProcessorGocrashOpenStreamsCallback(observe(openStreams)),
		builder.RegisterProcessorGocrashHeldBytesCallback(observe(heldBytes)),
	)
}

func (t *telemetry) dump(kind parser.Kind, end crash.End) {
	t.builder.ProcessorGocrashDumps.Add(context.Background(), 1,
		metric.WithAttributes(attribute.String("type", string(kind)), attribute.String("end", string(end))))
}

func (t *telemetry) droppedText(bytes int) {
	if bytes > 0 {
		t.builder.ProcessorGocrashDroppedBytes.Add(context.Background(), int64(bytes))
	}
}

func (t *telemetry) falseStart() { t.builder.ProcessorGocrashFalseStarts.Add(context.Background(), 1) }

func (t *telemetry) limitReached(limit runs.Limit) {
	t.builder.ProcessorGocrashLimitsReached.Add(context.Background(), 1, metric.WithAttributes(attribute.String("limit", string(limit))))
	t.logger.Warn("The limit on " + string(limit) + " was reached. No line is dropped for it.")
}

func (t *telemetry) failedEmission(err error, records int) {
	permanent := consumererror.IsPermanent(err)
	t.builder.ProcessorGocrashFailedEmissions.Add(context.Background(), 1, metric.WithAttributes(attribute.Bool("permanent", permanent)))
	if permanent {
		t.logger.Error("The next consumer refused records for good, and they are lost.", zap.Int("records", records), zap.Error(err))
	} else {
		t.logger.Warn("The next consumer refused records. They will be sent again.", zap.Int("records", records), zap.Error(err))
	}
}

func (t *telemetry) unsentAtShutdown(records int, cause error) {
	t.logger.Warn("Records could not be delivered. Those in the journal will be sent after the next start.", zap.Int("records", records), zap.Error(cause))
}

func (t *telemetry) outOfOrder() {
	t.builder.ProcessorGocrashOutOfOrder.Add(context.Background(), 1)
	t.warnOrder.Do(func() {
		t.logger.Warn("A dump's lines arrived out of order. None is lost, but its stacks may be mixed up. " +
			"For file_log, start the collector with --feature-gates=" + ordergate.ID + "; " +
			"for an exporter that sends here, set sending_queue::num_consumers to 1.")
	})
}

func (t *telemetry) checkOrderGate() {
	if ordergate.IsOff() {
		t.logger.Warn("file_log and the receivers like it may reorder lines, which splits dumps. " +
			"Start the collector with --feature-gates=" + ordergate.ID + ".")
	}
}

// openingJournal speaks beforehand, because nothing can be said after a fault inside bbolt.
func (t *telemetry) openingJournal() {
	t.logger.Info("Opening the journal. If the collector dies here with SIGBUS, a storage file is truncated: " +
		"delete processor_go_crash_* in the storage directory.")
}

func (t *telemetry) storageError(message string, err error) {
	t.builder.ProcessorGocrashStorageErrors.Add(context.Background(), 1)
	t.logger.Warn(message, zap.Error(err))
}

// guard runs gocrash's own code, and reports whether it came through without a panic.
func (t *telemetry) guard(work func()) (ok bool) {
	defer func() {
		if value := recover(); value != nil {
			t.builder.ProcessorGocrashInternalErrors.Add(context.Background(), 1)
			t.logger.Error("go_crash has a bug: please report this. No record is lost.",
				zap.String("value", fmt.Sprint(value)), zap.ByteString("where", debug.Stack()))
		}
	}()
	work()
	return true
}
