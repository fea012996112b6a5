package gocrashreceiver

import (
	"context"
	"net"
	"net/netip"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.uber.org/zap"

	"github.com/otel-gocrash/gocrash/receiver/gocrashreceiver/internal/metadata"
)

type liveReceiver struct {
	config   *Config
	settings receiver.Settings
	lookUp   func(ctx context.Context, network, host string) ([]netip.Addr, error)

	// Either is nil where no pipeline wants it.
	logs    consumer.Logs
	metrics consumer.Metrics

	telemetry *metadata.TelemetryBuilder
	observer  *receiverhelper.ObsReport

	stop    context.CancelFunc // nil until it has started
	running sync.WaitGroup
	forget  func() // takes it out of its factory
}

func newReceiver(set receiver.Settings, cfg *Config) (*liveReceiver, error) {
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	observer, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: set.ID, Transport: "http", ReceiverCreateSettings: set})
	if err != nil {
		return nil, err
	}
	return &liveReceiver{config: cfg, settings: set, lookUp: net.DefaultResolver.LookupNetIP, telemetry: telemetry, observer: observer}, nil
}

// Start is called once for each signal.
func (r *liveReceiver) Start(ctx context.Context, host component.Host) error {
	if r.stop != nil {
		return nil
	}
	var life context.Context
	life, r.stop = context.WithCancel(context.Background())
	for _, config := range r.config.Targets {
		t, err := r.newTarget(ctx, host, config)
		if err != nil {
			return err
		}
		r.running.Go(func() { t.run(life) })
	}
	return nil
}

func (r *liveReceiver) Shutdown(context.Context) error {
	if r.stop != nil {
		r.stop()
	}
	r.running.Wait()
	r.forget()
	return nil
}

// A failure counts every failed poll of one thing, and logs only the first, until the thing has worked for a while.
type failure struct {
	telemetry *metadata.TelemetryBuilder
	logger    *zap.Logger
	quiet     int // successes until a failure is logged again
}

func (f *failure) note(ctx context.Context, err error) {
	const successesToRecover = 10
	switch {
	case ctx.Err() != nil:
	case err == nil:
		f.quiet = max(f.quiet-1, 0)
	default:
		f.telemetry.ReceiverGocrashFailedPolls.Add(ctx, 1)
		if f.quiet == 0 {
			f.logger.Warn("Cannot read a target's goroutines. Further failures are only counted, until it has recovered.", zap.Error(err))
		}
		f.quiet = successesToRecover
	}
}
