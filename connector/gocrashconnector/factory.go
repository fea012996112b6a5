package gocrashconnector

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/consumer"

	"github.com/otel-gocrash/gocrash/connector/gocrashconnector/internal/metadata"
)

// NewFactory returns the factory of the go_crash connector.
func NewFactory() connector.Factory {
	return connector.NewFactory(
		metadata.Type,
		createDefaultConfig,
		connector.WithLogsToMetrics(createLogsToMetrics, metadata.LogsToMetricsStability),
	)
}

func createDefaultConfig() component.Config {
	return &Config{
		FlushInterval:            30 * time.Second,
		Temporality:              Cumulative,
		MaxSeries:                10_000,
		SeriesExpiration:         24 * time.Hour,
		MetadataCardinalityLimit: 1000,
	}
}

func createLogsToMetrics(
	_ context.Context, set connector.Settings, cfg component.Config, next consumer.Metrics,
) (connector.Logs, error) {
	return newConnector(set, cfg.(*Config), next)
}
