// Command lambda does its work as an AWS Lambda function, against a stand-in for the runtime's API.
package main

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/aws/aws-lambda-go/lambda"

	"example.com/libraries/shop"
)

func main() { shop.Main(map[string]func(shop.Work){"lambda": invokeOnce}) }

func invokeOnce(work shop.Work) {
	var invoked atomic.Bool
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost: // the result
			w.WriteHeader(http.StatusAccepted)
		case invoked.Swap(true):
			log.Print(shop.After)
			os.Exit(0)
		default:
			w.Header().Set("Lambda-Runtime-Aws-Request-Id", "request-1")
			w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(time.Now().Add(time.Minute).UnixMilli(), 10))
			io.WriteString(w, "{}")
		}
	}))
	os.Setenv("AWS_LAMBDA_RUNTIME_API", api.Listener.Addr().String())
	log.Print(shop.Before)
	lambda.Start(func() error { return work() })
}
