package gocrashprocessor

import (
	"context"

	"go.opentelemetry.io/collector/consumer"

	"github.com/otel-gocrash/gocrash/internal/journal"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
)

// An emitter sees that what the processor makes, or has held, is stored and then sent.
type emitter struct {
	config    *Config
	telemetry *telemetry
	store     *store
	keeper    *keeper
	outbox    *outbox
	repeats   repeatCounter
	newID     func() string
}

func newEmitter(config *Config, next consumer.Logs, telemetry *telemetry) *emitter {
	store := &store{telemetry: telemetry}
	return &emitter{
		config: config, telemetry: telemetry, store: store, newID: otlp.NewID,
		keeper: &keeper{store: store, kept: map[streamKey]*kept{}},
		outbox: newOutbox(config.Limits.Memory/2, next, store, telemetry),
	}
}

// changes is what changes in streams have produced. It is stored before it is sent, so that a
// dump which is sent again after a kill has the same id.
type changes struct {
	tx      journal.Tx
	parcels []parcel
	places  []place
}

func (e *emitter) publish(ctx context.Context, c *changes) {
	e.keeper.commit(ctx, c)
	e.outbox.add(c.parcels)
}
