package main

import (
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"example.com/libraries/shop"
)

func init() {
	colored := zap.NewDevelopmentConfig()
	colored.EncoderConfig.EncodeLevel = zapcore.CapitalColorLevelEncoder
	for name, config := range map[string]zap.Config{
		"zap-production":  zap.NewProductionConfig(),
		"zap-development": zap.NewDevelopmentConfig(),
		"zap-color":       colored,
	} {
		config.OutputPaths = []string{"stdout"}
		log := zap.Must(config.Build())
		report := func(v any) { log.Error("job failed", zap.Int("job", 7), zap.Any("error", v)) }
		run := func(onPanic func(any)) func(shop.Work) {
			return func(work shop.Work) {
				log.Info(shop.Before)
				work.Guard(onPanic, func(err error) { report(err) })
				log.Info(shop.After)
			}
		}
		styles[name] = run(report)
		styles[name+"-field"] = run(func(v any) { log.Error("job failed", zap.Any("error", v), zap.Stack("stack")) })
		styles[name+"-repanic"] = run(func(v any) { report(v); panic(v) })
	}
}
