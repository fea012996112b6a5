package gocrashconnector

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.opentelemetry.io/collector/component"
)

// Temporality says whether a sum reports its total or what it gained since it was last sent.
type Temporality string

// The temporalities.
const (
	Cumulative Temporality = "cumulative"
	Delta      Temporality = "delta"
)

// Config holds the connector's settings. The defaults are right for nearly everyone.
type Config struct {
	// FlushInterval is how often live series are sent, and how long a new cumulative one shows 0.
	// Keep it above the scrape interval.
	FlushInterval time.Duration `mapstructure:"flush_interval"`
	// Temporality applies to the sums.
	Temporality Temporality `mapstructure:"temporality"`
	// Dimensions names attributes of the record or its resource, or MetadataKeys, to add to each point.
	Dimensions []string `mapstructure:"dimensions"`
	// MaxRecordAge ignores older dumps, so that a backfill pages nobody. Zero counts them all.
	MaxRecordAge time.Duration `mapstructure:"max_record_age"`
	// PerBug adds metrics that name each bug, its release and its place.
	PerBug bool `mapstructure:"per_bug"`
	// MessageInTitle lets the label with a bug's title hold words of the log's message.
	MessageInTitle bool `mapstructure:"message_in_title"`
	// Storage names an extension that keeps pending counts and recent dumps' ids across a restart.
	Storage *component.ID `mapstructure:"storage"`

	// MaxSeries caps each tenant's series. Further ones fold into overflow series.
	MaxSeries int `mapstructure:"max_series"`
	// SeriesExpiration is how long a series is still sent after its last dump.
	SeriesExpiration time.Duration `mapstructure:"series_expiration"`

	// MetadataKeys names the client metadata that tells tenants apart.
	MetadataKeys []string `mapstructure:"metadata_keys"`
	// MetadataCardinalityLimit caps the tenants. Further ones share overflow series with no metadata.
	MetadataCardinalityLimit int `mapstructure:"metadata_cardinality_limit"`

	_ struct{} // prevents unkeyed literals
}

// Validate names each wrong field and what it accepts.
func (c *Config) Validate() error {
	var errs []error
	require := func(ok bool, field, accepts string, got any) {
		if !ok {
			errs = append(errs, fmt.Errorf("%s must be %s, got %v", field, accepts, got))
		}
	}
	require(c.FlushInterval > 0, "flush_interval", "a positive duration, such as 30s", c.FlushInterval)
	require(c.Temporality == Cumulative || c.Temporality == Delta,
		"temporality", "cumulative or delta", fmt.Sprintf("%q", c.Temporality))
	require(c.MaxRecordAge >= 0, "max_record_age", "a positive duration, or 0 for no limit", c.MaxRecordAge)
	require(c.MaxSeries > 0, "max_series", "at least 1", c.MaxSeries)
	require(c.SeriesExpiration > c.FlushInterval, "series_expiration", "longer than flush_interval", c.SeriesExpiration)
	require(c.MetadataCardinalityLimit > 0, "metadata_cardinality_limit", "at least 1", c.MetadataCardinalityLimit)

	taken := builtinAttributes
	if c.PerBug {
		taken = slices.Concat(taken, bugAttributes)
	}
	return errors.Join(append(errs,
		checkNames("dimensions", c.Dimensions, taken, prometheusName),
		checkNames("metadata_keys", c.MetadataKeys, nil, strings.ToLower),
	)...)
}

// checkNames requires that names differ from each other and from those taken, once normalized.
func checkNames(field string, names, taken []string, normalize func(string) string) error {
	for i, name := range names {
		same := func(other string) bool { return normalize(other) == normalize(name) }
		switch {
		case name == "":
			return fmt.Errorf("%s must list names, got an empty one", field)
		case slices.ContainsFunc(taken, same):
			return fmt.Errorf("%s must not list %q, which the metrics use already", field, name)
		case slices.ContainsFunc(names[:i], same):
			return fmt.Errorf("%s must list each name once, got %q again", field, name)
		}
	}
	return nil
}

// prometheusName spells an attribute as a label. The Prometheus exporter drops a point in which
// two attributes have one spelling.
func prometheusName(attribute string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, attribute)
}
