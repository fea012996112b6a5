package gocrashsentryexporter

import (
	"context"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configretry"
	"go.opentelemetry.io/collector/exporter"

	"github.com/otel-gocrash/gocrash/exporter/gocrashsentryexporter/internal/metadata"
)

// NewFactory returns the factory of the go_crash_sentry exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(metadata.Type, createDefaultConfig, exporter.WithLogs(createLogs, metadata.LogsStability))
}

func createDefaultConfig() component.Config {
	client := confighttp.NewDefaultClientConfig()
	client.Timeout = 10 * time.Second

	retry := configretry.NewDefaultBackOffConfig()
	retry.MaxElapsedTime = time.Hour

	return &Config{ClientConfig: client, QueueConfig: metadata.NewDefaultSendingQueueConfig(), RetryConfig: retry}
}

func createLogs(ctx context.Context, set exporter.Settings, cfg component.Config) (exporter.Logs, error) {
	return newExporter(ctx, set, cfg.(*Config))
}
