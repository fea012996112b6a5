// Command servers does its work in a handler, behind a framework's own recovery.
package main

import (
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"example.com/libraries/shop"
)

// styles is filled by each framework's file.
var styles = map[string]func(shop.Work){}

func main() { shop.Main(styles) }

func order(body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/orders", strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	return r
}

func serve(h http.Handler, r *http.Request) {
	log.Print(shop.Before)
	h.ServeHTTP(httptest.NewRecorder(), r)
	log.Print(shop.After)
}
