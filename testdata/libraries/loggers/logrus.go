package main

import (
	"os"
	"runtime/debug"

	"github.com/sirupsen/logrus"

	"example.com/libraries/shop"
)

func init() {
	for name, formatter := range map[string]logrus.Formatter{
		"logrus-text":  &logrus.TextFormatter{},
		"logrus-color": &logrus.TextFormatter{ForceColors: true},
		"logrus-json":  &logrus.JSONFormatter{},
	} {
		log := logrus.New()
		log.SetOutput(os.Stdout)
		log.SetFormatter(formatter)
		onError := func(err error) { log.WithError(err).Error("job failed") }
		styles[name] = func(work shop.Work) {
			log.Info(shop.Before)
			work.Guard(func(v any) {
				log.WithFields(logrus.Fields{"reason": v, "stack": string(debug.Stack())}).Error("job failed")
			}, onError)
			log.Info(shop.After)
		}
		styles[name+"-dies"] = func(work shop.Work) {
			log.Info(shop.Before)
			giveUpLogrus(log, work())
		}
	}
}

func giveUpLogrus(log *logrus.Logger, err error) { log.WithField("job", 7).Panic(err) }
