package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/pkg/errors"
	"github.com/rs/zerolog"
	"github.com/rs/zerolog/pkgerrors"

	"example.com/libraries/shop"
)

func init() {
	zerolog.ErrorStackMarshaler = pkgerrors.MarshalStack
	json := zerolog.New(os.Stdout).With().Timestamp().Logger()
	console := json.Output(zerolog.ConsoleWriter{Out: os.Stdout})

	asFrames := func(e *zerolog.Event, v any) *zerolog.Event { return e.Stack().Err(errors.Errorf("%v", v)) }
	asText := func(e *zerolog.Event, v any) *zerolog.Event {
		return e.Str("error", fmt.Sprint(v)).Bytes("stack", debug.Stack())
	}
	styles["zerolog-json"] = withZerolog(json, asText)
	styles["zerolog-json-frames"] = withZerolog(json, asFrames)
	styles["zerolog-console"] = withZerolog(console, asText)
	styles["zerolog-console-frames"] = withZerolog(console, asFrames)
	styles["zerolog-dies"] = func(work shop.Work) {
		json.Info().Msg(shop.Before)
		giveUpZerolog(json, work())
	}
}

func withZerolog(log zerolog.Logger, fields func(*zerolog.Event, any) *zerolog.Event) func(shop.Work) {
	return func(work shop.Work) {
		log.Info().Msg(shop.Before)
		report := func(v any) { fields(log.Error(), v).Msg("job failed") }
		work.Guard(report, func(err error) { report(err) })
		log.Info().Msg(shop.After)
	}
}

func giveUpZerolog(log zerolog.Logger, err error) { log.Panic().Int("job", 7).Msg(err.Error()) }
