// Command jobs does its work as a scheduled job or a message's handler.
package main

import (
	"context"
	"log"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
	"github.com/ThreeDotsLabs/watermill/pubsub/gochannel"
	"github.com/robfig/cron/v3"

	"example.com/libraries/shop"
)

func main() { shop.Main(map[string]func(shop.Work){"cron": withCron, "watermill": withWatermill}) }

func withCron(work shop.Work) {
	log.Print(shop.Before)
	job := cron.FuncJob(func() { cron.DefaultLogger.Error(work(), "job failed") })
	cron.NewChain(cron.Recover(cron.DefaultLogger)).Then(job).Run()
	log.Print(shop.After)
}

func withWatermill(work shop.Work) {
	logger := watermill.NewStdLogger(false, false)
	topics := gochannel.NewGoChannel(gochannel.Config{}, logger)
	router := shop.Must(message.NewRouter(message.RouterConfig{}, logger))
	router.AddMiddleware(middleware.Recoverer)
	tried, done := false, make(chan bool)
	router.AddConsumerHandler("sell", "orders", topics, func(*message.Message) error {
		if tried { // the failure is logged, and the message has come again
			close(done)
			return nil
		}
		tried = true
		return work()
	})
	go router.Run(context.Background())
	<-router.Running()
	log.Print(shop.Before)
	topics.Publish("orders", message.NewMessage("1", nil))
	<-done
	log.Print(shop.After)
}
