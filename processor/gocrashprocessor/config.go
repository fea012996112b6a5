package gocrashprocessor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/component"

	"github.com/otel-gocrash/gocrash/internal/links"
	"github.com/otel-gocrash/gocrash/internal/render/otlp"
)

// Config holds the processor's settings. The defaults suit nearly everyone. Sizes are in bytes.
type Config struct {
	// IdleTimeout reports a dump that has had no line for this long, and lets go of a tentative start.
	IdleTimeout time.Duration `mapstructure:"idle_timeout"`
	// ResumeTimeout is how long a dump that was cut keeps its place. With 0, it keeps none.
	ResumeTimeout time.Duration `mapstructure:"resume_timeout"`
	// MaxRecordSize is the largest body that gocrash emits. A longer text leaves in parts.
	MaxRecordSize int `mapstructure:"max_record_size"`
	// MaxStacks is how many of a dump's groups get a gocrash.stack record: those that a finding names, and then the largest.
	MaxStacks int `mapstructure:"max_stacks"`
	// MaxTextSize gives up a dump's text beyond this size. With 0, all is kept.
	MaxTextSize int `mapstructure:"max_text_size"`
	// Modules are the import path prefixes of the user's own code, which is preferred as the culprit.
	Modules []string `mapstructure:"modules"`
	// Helpers are packages or functions of the user's own that only fail for their caller, which is then blamed.
	Helpers []string `mapstructure:"helpers"`
	// Repositories gives a module path, or a build's directory, the address of its repository.
	Repositories map[string]string `mapstructure:"repositories"`
	// KeepOriginal lets every record pass at once, and only adds the summary records.
	KeepOriginal bool `mapstructure:"keep_original"`

	// Exits reports the deaths that print no stack.
	Exits bool `mapstructure:"exits"`
	// ContextLines is how many of a process's last lines go with its death.
	ContextLines int `mapstructure:"context_lines"`
	// ReleaseField is the field of a program's own records that names its version.
	ReleaseField string `mapstructure:"release_field"`

	// TextFields are the keys of a map body, and the attributes, that may hold a dump's text.
	TextFields []string `mapstructure:"text_fields"`
	// StreamAttributes are the attributes, and the keys of a map body, that tell streams apart.
	StreamAttributes []string `mapstructure:"stream_attributes"`
	// MetadataKeys are the client metadata that tell tenants apart.
	MetadataKeys []string `mapstructure:"metadata_keys"`

	// Storage names a storage extension in which held lines outlive a kill.
	Storage *component.ID `mapstructure:"storage"`

	Repeats RepeatsConfig `mapstructure:"repeats"`
	Limits  LimitsConfig  `mapstructure:"limits"`

	_ struct{} // prevents unkeyed literals
}

// RepeatsConfig says what becomes of a crash that comes again and again.
type RepeatsConfig struct {
	// PerMinute is how many dumps of one fingerprint and resource get a stack trace and groups each minute.
	PerMinute int `mapstructure:"per_minute"`
	// DropText also gives up the text of further repeats, unless they are fatal.
	DropText bool `mapstructure:"drop_text"`

	_ struct{}
}

// LimitsConfig bounds what the processor holds. No limit drops a line.
type LimitsConfig struct {
	// OpenStreams is how many streams may have a dump open.
	OpenStreams int `mapstructure:"open_streams"`
	// Memory is shared evenly by the open and paused dumps and the records that wait to be sent.
	Memory int `mapstructure:"memory"`
	// DistinctStacks is how many groups one dump may have. Further goroutines are only counted.
	DistinctStacks int `mapstructure:"distinct_stacks"`
	// DumpDuration is how long a dump may go on before it is reported.
	DumpDuration time.Duration `mapstructure:"dump_duration"`
	// Journal is how much may be stored.
	Journal int `mapstructure:"journal"`

	_ struct{}
}

func createDefaultConfig() component.Config {
	return &Config{
		IdleTimeout:   2 * time.Second,
		ResumeTimeout: 2 * time.Minute,
		MaxRecordSize: otlp.DefaultMaxBody,
		MaxStacks:     otlp.DefaultMaxStacks,
		TextFields:    []string{"MESSAGE", "log", "message", "msg", "stack", "stacktrace", "exception.stacktrace", "code.stacktrace"},
		StreamAttributes: []string{
			"log.file.path", "log.file.name", "log.iostream", // file_log
			"hostname", "appname", "proc_id", // syslog
			"_HOSTNAME", "_PID", "_SYSTEMD_UNIT", "SYSLOG_IDENTIFIER", "CONTAINER_ID", // journald
			"journald._SYSTEMD_UNIT", "journald.CONTAINER_ID", "syslog.identifier", // with convert_to_semantic_conventions
			"fluent.tag", "container_id", "stream", // Fluent Forward
			"k8s.container.restart_count", // where an agent has moved it out of the resource
		},
		Repeats: RepeatsConfig{PerMinute: 100},
		Limits: LimitsConfig{
			OpenStreams:    50_000,
			Memory:         256 << 20,
			DistinctStacks: 10_000,
			DumpDuration:   10 * time.Minute,
			Journal:        256 << 20,
		},
	}
}

// Validate names each wrong setting and what it accepts.
func (c *Config) Validate() error {
	const (
		minRecord, maxRecord = 1 << 10, 2 << 20
		minBudget            = 1 << 20
	)
	return errors.Join(
		atLeast("idle_timeout", c.IdleTimeout, time.Millisecond),
		atLeast("resume_timeout", c.ResumeTimeout, 0),
		between("context_lines", c.ContextLines, 0, 1000),
		between("max_record_size", c.MaxRecordSize, minRecord, maxRecord),
		between("max_stacks", c.MaxStacks, 0, 1000),
		atLeast("max_text_size", c.MaxTextSize, 0),
		names("modules", c.Modules, strings.Clone),
		names("helpers", c.Helpers, strings.Clone),
		links.Repositories(c.Repositories).Validate(),
		names("text_fields", c.TextFields, strings.Clone),
		names("stream_attributes", c.StreamAttributes, strings.Clone),
		names("metadata_keys", c.MetadataKeys, strings.ToLower),
		atLeast("repeats::per_minute", c.Repeats.PerMinute, 1),
		atLeast("limits::open_streams", c.Limits.OpenStreams, 1),
		atLeast("limits::memory", c.Limits.Memory, minBudget),
		atLeast("limits::distinct_stacks", c.Limits.DistinctStacks, 1),
		atLeast("limits::dump_duration", c.Limits.DumpDuration, time.Millisecond),
		atLeast("limits::journal", c.Limits.Journal, minBudget),
	)
}

func atLeast[T int | time.Duration](field string, value, low T) error {
	if value < low {
		return fmt.Errorf("%s must be at least %v, not %v", field, low, value)
	}
	return nil
}

func between(field string, value, low, high int) error {
	if value < low || value > high {
		return fmt.Errorf("%s must be from %d to %d, not %d", field, low, high, value)
	}
	return nil
}

// names checks a list in which two entries are the same if they are after normal.
func names(field string, list []string, normal func(string) string) error {
	for i, name := range list {
		if name == "" {
			return fmt.Errorf("%s must hold names, and entry %d is empty", field, i+1)
		}
		if slices.ContainsFunc(list[:i], func(earlier string) bool { return normal(earlier) == normal(name) }) {
			return fmt.Errorf("%s must hold each name once, and has %q twice", field, name)
		}
	}
	return nil
}
