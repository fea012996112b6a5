package gocrashreceiver

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"

	"github.com/otel-gocrash/gocrash/receiver/gocrashreceiver/internal/metadata"
)

// NewFactory returns the factory of the go_crash receiver.
func NewFactory() receiver.Factory {
	s := &shared{receivers: map[*Config]*liveReceiver{}}
	return receiver.NewFactory(metadata.Type, createDefaultConfig,
		receiver.WithLogs(s.createLogs, metadata.LogsStability), receiver.WithMetrics(s.createMetrics, metadata.MetricsStability))
}

func createDefaultConfig() component.Config {
	client := confighttp.NewDefaultClientConfig()
	client.Timeout = 10 * time.Second
	return &Config{CollectionInterval: time.Minute, ClientConfig: client}
}

// shared gives a logs and a metrics pipeline one receiver, so that a target is polled once.
type shared struct {
	mu        sync.Mutex
	receivers map[*Config]*liveReceiver
}

func (s *shared) createLogs(_ context.Context, set receiver.Settings, cfg component.Config, next consumer.Logs) (receiver.Logs, error) {
	return s.connect(set, cfg.(*Config), func(r *liveReceiver) { r.logs = next })
}

func (s *shared) createMetrics(_ context.Context, set receiver.Settings, cfg component.Config, next consumer.Metrics) (receiver.Metrics, error) {
	return s.connect(set, cfg.(*Config), func(r *liveReceiver) { r.metrics = next })
}

func (s *shared) connect(set receiver.Settings, cfg *Config, toPipeline func(*liveReceiver)) (component.Component, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.receivers[cfg] == nil {
		r, err := newReceiver(set, cfg)
		if err != nil {
			return nil, err
		}
		s.receivers[cfg], r.forget = r, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.receivers, cfg)
		}
	}
	toPipeline(s.receivers[cfg])
	return s.receivers[cfg], nil
}
