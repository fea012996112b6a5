// Command traces turns a panic into an error of a library that prints traces in its own way.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"

	"github.com/gogf/gf/v2/errors/gerror"
	"github.com/gogf/gf/v2/util/gutil"
	"github.com/joomcode/errorx"
	"github.com/rotisserie/eris"
	"github.com/samber/oops"

	"example.com/libraries/shop"
)

func main() {
	json := slog.New(slog.NewJSONHandler(os.Stdout, nil))
	verbose := func(err error) { log.Printf("job 7 failed: %+v", err) }
	shop.Main(map[string]func(shop.Work){
		"oops":      logging(withOops, verbose),
		"oops-json": logging(withOops, func(err error) { json.Error("job failed", "error", err) }),
		"errorx":    logging(withErrorx, verbose),
		"goframe":   logging(withGoFrame, verbose),
		"eris":      logging(withEris, verbose),
		"eris-json": logging(withEris, func(err error) { json.Error("job failed", "error", eris.ToJSON(err, true)) }),
	})
}

func logging(run func(shop.Work) error, report func(error)) func(shop.Work) {
	return func(work shop.Work) {
		log.Print(shop.Before)
		report(run(work))
		log.Print(shop.After)
	}
}

func withOops(work shop.Work) (err error) {
	if recovered := oops.In("shop").Recoverf(func() { err = work() }, "recovered from a panic"); recovered != nil {
		return recovered
	}
	return oops.In("shop").Wrap(err)
}

func withEris(work shop.Work) (err error) {
	work.Guard(func(v any) { err = eris.Errorf("%v", v) }, func(e error) { err = eris.Wrap(e, "order 12") })
	return err
}

func withErrorx(work shop.Work) (err error) {
	work.Guard(func(v any) { err = errorx.InternalError.New("%v", v) }, func(e error) { err = errorx.EnhanceStackTrace(e, "order 12") })
	return err
}

func withGoFrame(work shop.Work) (err error) {
	if recovered := gutil.Try(context.Background(), func(context.Context) { err = work() }); recovered != nil {
		return recovered
	}
	return gerror.Wrap(err, "order 12")
}
