package gocrashreceiver

import (
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/config/confighttp"

	"github.com/otel-gocrash/gocrash/internal/pprof"
)

// Config holds the receiver's settings.
type Config struct {
	// Targets are the programs to watch. There are none by default.
	Targets []Target `mapstructure:"targets"`
	// CollectionInterval is the time from one poll of an address to the next.
	CollectionInterval time.Duration `mapstructure:"collection_interval"`

	ClientConfig confighttp.ClientConfig `mapstructure:",squash"`

	_ struct{} // prevents unkeyed literals
}

// A Target is a program that serves /debug/pprof.
type Target struct {
	// Endpoint is its base address, such as http://shop:6060. Each address of the host's name is watched.
	Endpoint string `mapstructure:"endpoint"`
	// ServiceName is the service.name of its records. The default is the endpoint's host.
	ServiceName string `mapstructure:"service_name"`

	_ struct{}
}

// Validate names each wrong setting. It never repeats an endpoint, which may hold a password.
func (c *Config) Validate() error {
	var errs []error
	listed := map[string]bool{}
	for i, t := range c.Targets {
		base, err := pprof.ParseAddress(t.Endpoint)
		switch {
		case err != nil:
			errs = append(errs, fmt.Errorf("targets::%d::endpoint is wrong: %w", i, err))
		case listed[base.String()]:
			errs = append(errs, fmt.Errorf("targets::%d::endpoint is listed twice", i))
		default:
			listed[base.String()] = true
		}
	}
	if c.CollectionInterval <= 0 {
		errs = append(errs, errors.New("collection_interval must be above 0"))
	}
	if c.ClientConfig.Timeout <= 0 {
		errs = append(errs, errors.New("timeout must be above 0"))
	}
	if c.ClientConfig.Endpoint != "" {
		errs = append(errs, errors.New("endpoint must not be set here, but in each of targets"))
	}
	return errors.Join(errs...)
}
