// Command stacks turns a panic into an error that carries its stack, and logs that.
package main

import (
	"fmt"
	"log"

	cockroach "github.com/cockroachdb/errors"
	pkgerrors "github.com/pkg/errors"
	"go.uber.org/zap"

	"example.com/libraries/shop"
)

func main() {
	shop.Main(map[string]func(shop.Work){
		"pkg-errors":     printing(withPkgErrors),
		"pkg-errors-zap": loggingWithZap(withPkgErrors),
		"pkg-errors-wrapped": printing(func(v any) error {
			return pkgerrors.Wrap(pkgerrors.WithMessage(withPkgErrors(v), "order 12"), "night shift")
		}),
		"cockroach-errors":     printing(withCockroach),
		"cockroach-errors-zap": loggingWithZap(withCockroach),
	})
}

func withPkgErrors(v any) error { return pkgerrors.WithStack(fmt.Errorf("%v", v)) }

func withCockroach(v any) error { return cockroach.Wrap(cockroach.Newf("%v", v), "order 12") }

// attempt returns the work's panic or error, with the stack at which it was noticed.
func attempt(work shop.Work, wrap func(any) error) (err error) {
	work.Guard(func(v any) { err = wrap(v) }, func(e error) { err = wrap(e) })
	return err
}

func printing(wrap func(any) error) func(shop.Work) {
	return func(work shop.Work) {
		log.Print(shop.Before)
		log.Printf("job 7 failed: %+v", attempt(work, wrap))
		log.Print(shop.After)
	}
}

// zap prints the error's stack as errorVerbose, and then its own.
func loggingWithZap(wrap func(any) error) func(shop.Work) {
	return func(work shop.Work) {
		log := zap.Must(zap.NewProduction())
		log.Info(shop.Before)
		log.Error("job failed", zap.Error(attempt(work, wrap)))
		log.Info(shop.After)
	}
}
