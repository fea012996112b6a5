package gocrashreceiver

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"

	"github.com/otel-gocrash/gocrash/internal/pprof"
	"github.com/otel-gocrash/gocrash/receiver/gocrashreceiver/internal/metadata"
	"github.com/otel-gocrash/gocrash/receiver/gocrashreceiver/internal/watch"
)

// A poller watches one address, in a goroutine of its own, so that a slow one delays no other.
type poller struct {
	*target
	address  string
	instance string // the address with its port
	server   *pprof.Server
	process  *watch.Process
	failed   failure

	states map[string]int // the last counts, with 0 for a state that it has had before
	unsent []plog.Logs
}

func (t *target) newPoller(address string) *poller {
	port := cmp.Or(t.base.Port(), map[string]string{"http": "80", "https": "443"}[t.base.Scheme])
	instance := net.JoinHostPort(address, port)
	server := pprof.NewServer(t.client, t.base, instance)
	return &poller{
		target: t, address: address, instance: instance, server: server, states: map[string]int{},
		process: watch.NewProcess(countedServer{server, t.telemetry}),
		failed:  failure{telemetry: t.telemetry, logger: t.logger.With(zap.String("address", address))},
	}
}

func (p *poller) run(ctx context.Context) {
	interval := p.config.CollectionInterval
	every(ctx, rand.N(interval), interval, func() {
		p.failed.note(ctx, p.poll(ctx))
		p.sendLogs(ctx)
	})
	if len(p.unsent) > 0 {
		p.failed.logger.Warn("A finding is given up, because the pipeline has not taken it.")
	}
}

func (p *poller) poll(ctx context.Context) error {
	profile, err := p.server.Goroutines(ctx)
	if err != nil {
		return err
	}
	now := time.Now()
	if p.metrics != nil {
		recount(p.states, profile)
		ctx := p.observer.StartMetricsOp(ctx)
		err = p.metrics.ConsumeMetrics(ctx, p.gauge(now))
		p.observer.EndMetricsOp(ctx, metadata.Type.String(), len(p.states), err)
	}
	// While the pipeline refuses a finding, no other is sought, which bounds what is held.
	if p.logs == nil || len(p.unsent) > 0 {
		return nil
	}
	findings, err := p.process.Poll(ctx, profile, now)
	for _, f := range findings {
		p.unsent = append(p.unsent, p.records(f, now)...)
	}
	return err
}

// sendLogs keeps what the pipeline refuses for the next poll, because a finding is made only once.
func (p *poller) sendLogs(ctx context.Context) {
	for len(p.unsent) > 0 {
		batch := plog.NewLogs()
		p.unsent[0].CopyTo(batch) // the pipeline may change it, and then refuse it
		ctx := p.observer.StartLogsOp(ctx)
		err := p.logs.ConsumeLogs(ctx, batch)
		p.observer.EndLogsOp(ctx, metadata.Type.String(), p.unsent[0].LogRecordCount(), err)
		if consumererror.IsPermanent(err) {
			p.failed.logger.Error("The pipeline has rejected records of a finding.", zap.Error(err))
		} else if err != nil {
			return
		}
		p.unsent = p.unsent[1:]
	}
	p.unsent = nil
}

// A countedServer counts the full dumps that it is asked for.
type countedServer struct {
	*pprof.Server
	telemetry *metadata.TelemetryBuilder
}

func (s countedServer) Stacks(ctx context.Context) (string, error) {
	s.telemetry.ReceiverGocrashFullDumps.Add(ctx, 1)
	return s.Server.Stacks(ctx)
}
