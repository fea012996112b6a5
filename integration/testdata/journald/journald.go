// This file joins the sources that the builder made for the default collector. It adds stanza's
// journald input, which is all of contrib's journald receiver but its factory.
package main

import (
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/adapter"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/operator"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/operator/input/journald"
	"github.com/open-telemetry/opentelemetry-collector-contrib/receiver/filelogreceiver"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/otelcol"
)

func components() (otelcol.Factories, error) {
	factories, err := builtComponents()
	if err == nil {
		factories.Receivers[journaldType{}.Type()] = adapter.NewFactory(journaldType{}, component.StabilityLevelAlpha)
	}
	return factories, err
}

type journaldConfig struct {
	Base  adapter.BaseConfig `mapstructure:",squash"`
	Input journald.Config    `mapstructure:",squash"`
}

type journaldType struct{}

func (journaldType) Type() component.Type { return component.MustNewType("journald") }

func (journaldType) CreateDefaultConfig() component.Config {
	files := filelogreceiver.NewFactory().CreateDefaultConfig().(*filelogreceiver.FileLogConfig)
	return &journaldConfig{Base: files.BaseConfig, Input: *journald.NewConfig()}
}

func (journaldType) BaseConfig(c component.Config) adapter.BaseConfig {
	return c.(*journaldConfig).Base
}

func (journaldType) InputConfig(c component.Config) operator.Config {
	return operator.NewConfig(&c.(*journaldConfig).Input)
}
