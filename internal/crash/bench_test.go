package crash_test

import (
	"testing"

	"github.com/otel-gocrash/gocrash/parser"
)

// BenchmarkExamineRecoveredPanic measures what each report of a flood costs.
func BenchmarkExamineRecoveredPanic(b *testing.B) {
	for name, value := range map[string]string{
		"runtime": "runtime error: invalid memory address or nil pointer dereference",
		"raised":  "order 17 has no items",
	} {
		d := dump(parser.RecoveredPanic, "http: panic serving 10.0.0.7:51234: "+value, group(1, "running",
			"net/http.(*conn).serve.func1 /usr/local/go/src/net/http/server.go",
			"panic /usr/local/go/src/runtime/panic.go",
			"example.com/shop/orders.(*Order).Total /app/orders/order.go",
			"main.checkout /app/main.go",
			"net/http.HandlerFunc.ServeHTTP /usr/local/go/src/net/http/server.go",
			"net/http.(*ServeMux).ServeHTTP /usr/local/go/src/net/http/server.go",
			"net/http.serverHandler.ServeHTTP /usr/local/go/src/net/http/server.go",
			"net/http.(*conn).serve /usr/local/go/src/net/http/server.go",
		))
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				examine(d)
			}
		})
	}
}
