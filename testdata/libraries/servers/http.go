package main

import (
	"log"
	"net/http"

	"github.com/go-chi/chi/v5"
	chiware "github.com/go-chi/chi/v5/middleware"
	"github.com/gofiber/fiber/v3"
	fiberlog "github.com/gofiber/fiber/v3/middleware/logger"
	fiberrecover "github.com/gofiber/fiber/v3/middleware/recover"
	"github.com/labstack/echo/v4"
	echoware "github.com/labstack/echo/v4/middleware"

	"example.com/libraries/shop"
)

func init() {
	styles["echo"] = withEcho
	styles["chi"] = withChi
	styles["chi-color"] = func(work shop.Work) { chiware.IsTTY = true; withChi(work) }
	styles["fiber"] = withFiber
}

func withEcho(work shop.Work) {
	e := echo.New()
	e.Use(echoware.RequestLogger(), echoware.Recover())
	e.POST("/orders", func(echo.Context) error { return work() })
	serve(e, order(""))
}

func withChi(work shop.Work) {
	router := chi.NewRouter()
	router.Use(chiware.Logger, chiware.Recoverer)
	router.Post("/orders", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, work().Error(), http.StatusInternalServerError)
	})
	serve(router, order(""))
}

func withFiber(work shop.Work) {
	app := fiber.New()
	app.Use(fiberlog.New(), fiberrecover.New(fiberrecover.Config{EnableStackTrace: true}))
	app.Post("/orders", func(fiber.Ctx) error { return work() })
	log.Print(shop.Before)
	shop.Must(app.Test(order(""), fiber.TestConfig{}))
	log.Print(shop.After)
}
