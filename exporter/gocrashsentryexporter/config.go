package gocrashsentryexporter

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/configopaque"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/config/configretry"
	"go.opentelemetry.io/collector/exporter/exporterhelper"
)

// Config holds the exporter's settings. One DSN is all that it needs.
type Config struct {
	// DSN names the project of every workload that Services does not list.
	DSN configopaque.String `mapstructure:"dsn"`
	// Services gives a workload, named NAME or NAMESPACE/NAME, the DSN of its own project.
	Services map[string]configopaque.String `mapstructure:"services"`

	ClientConfig confighttp.ClientConfig                                  `mapstructure:",squash"`
	QueueConfig  configoptional.Optional[exporterhelper.QueueBatchConfig] `mapstructure:"sending_queue"`
	RetryConfig  configretry.BackOffConfig                                `mapstructure:"retry_on_failure"`

	_ struct{} // prevents unkeyed literals
}

// Validate names each wrong setting. It never repeats a DSN.
func (c *Config) Validate() error {
	var errs []error
	check := func(setting string, value configopaque.String) {
		_, err := parseDSN(value)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s must look like https://KEY@HOST/PROJECT, but %w", setting, err))
		}
	}
	if c.DSN != "" || len(c.Services) == 0 {
		check("dsn", c.DSN)
	}
	for _, service := range slices.Sorted(maps.Keys(c.Services)) {
		check("services::"+service, c.Services[service])
	}
	if c.ClientConfig.Endpoint != "" {
		errs = append(errs, errors.New("endpoint must not be set, because dsn has the address"))
	}
	if c.QueueConfig.HasValue() && c.QueueConfig.Get().Batch.HasValue() {
		errs = append(errs, errors.New("sending_queue::batch must not be set, because a tracker takes one event at a time"))
	}
	return errors.Join(errs...)
}
