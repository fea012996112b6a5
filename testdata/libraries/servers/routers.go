package main

import (
	"log"
	"net/http"

	"github.com/emicklei/go-restful/v3"
	"github.com/gorilla/handlers"
	"github.com/graph-gophers/graphql-go"
	"github.com/graph-gophers/graphql-go/relay"

	"example.com/libraries/shop"
)

func init() {
	styles["gorilla"] = withGorilla
	styles["restful"] = withRestful
	styles["graphql-go"] = withGraphQL
}

func withGorilla(work shop.Work) {
	h := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, work().Error(), http.StatusInternalServerError)
	})
	serve(handlers.LoggingHandler(log.Writer(), handlers.RecoveryHandler(handlers.PrintRecoveryStack(true))(h)), order(""))
}

func withRestful(work shop.Work) {
	orders := new(restful.WebService)
	orders.Route(orders.POST("/orders").To(func(_ *restful.Request, w *restful.Response) {
		w.WriteError(http.StatusInternalServerError, work())
	}))
	container := restful.NewContainer()
	container.DoNotRecover(false)
	serve(container.Add(orders), order(""))
}

type resolver struct{ work shop.Work }

func (r *resolver) Total() (*int32, error) { return nil, r.work() }

func withGraphQL(work shop.Work) {
	schema := graphql.MustParseSchema("type Query { total: Int }", &resolver{work})
	serve(&relay.Handler{Schema: schema}, order(`{"query": "{ total }"}`))
}
